/**
 * A real GGUF model of a few hundred kilobytes, which llama.cpp and Ollama run.
 * Each byte is a token, and each token depends only on the one before it: the
 * reply is "ok", one letter from a to h, and the end. "a" is just the likeliest,
 * so the letter shows whether the server sampled.
 */
const WIDTH = 64;
const EOS = 2;
const BYTES = Array.from({ length: 256 }, (_, byte) => byte);
const TOKENS = [
  ...['<unk>', '<s>', '</s>'],
  ...BYTES.map(
    (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
  ),
  '▁',
];
const tokenOf = (letter) => 3 + letter.charCodeAt(0);
/** The tokens that may follow those of the row before. */
const STEPS = [['o'], ['k'], [...'abcdefgh']].map((row) => row.map(tokenOf));

export const TEMPLATE =
  "{% for m in messages %}{{ '[' + m.role + ']' + m.content + '\\n' }}{% endfor %}{% if add_generation_prompt %}[assistant]{% endif %}";

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.concat([u32(value), u32(0)]);
const f32 = (value) => Buffer.from(Float32Array.of(value).buffer);
const text = (value) =>
  Buffer.concat([u64(Buffer.byteLength(value)), Buffer.from(value)]);
const TYPES = { u32: [4, u32], i32: [5, u32], f32: [6, f32], text: [8, text] };

function entry(key, type, value) {
  const [id, encode] = TYPES[type];
  const body = Array.isArray(value)
    ? [u32(9), u32(id), u64(value.length), ...value.map(encode)]
    : [u32(id), encode(value)];
  return Buffer.concat([text(key), ...body]);
}

function tensors(strength) {
  const matrix = (rows) => new Float32Array(rows * WIDTH);
  const embedding = matrix(TOKENS.length);
  const output = matrix(TOKENS.length);
  for (const token of TOKENS.keys()) {
    const step = STEPS.findIndex((row) => row.includes(token));
    embedding[token * WIDTH + step + 1] = 1;
    if (step >= 0) output[token * WIDTH + step] = strength;
  }
  output[tokenOf('a') * WIDTH + 2] += 0.01;
  output[EOS * WIDTH + STEPS.length] = strength;
  const ones = new Float32Array(WIDTH).fill(1);
  const layer = 'attn_q attn_k attn_v attn_output ffn_gate ffn_up ffn_down';
  return [
    ['token_embd', embedding],
    ['output', output],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [
      name,
      ones,
    ]),
    ...layer.split(' ').map((name) => [`blk.0.${name}`, matrix(WIDTH)]),
  ];
}

/** Another `strength` gives another model of the same size. */
export function tinyModel({
  template = TEMPLATE,
  strength = 5,
  window = 131_072,
} = {}) {
  const entries = [
    entry('general.architecture', 'text', 'llama'),
    entry('general.file_type', 'u32', 0),
    ...Object.entries({
      context_length: window,
      embedding_length: WIDTH,
      feed_forward_length: WIDTH,
      block_count: 1,
      'attention.head_count': 1,
      'attention.head_count_kv': 1,
    }).map(([key, value]) => entry(`llama.${key}`, 'u32', value)),
    entry('llama.attention.layer_norm_rms_epsilon', 'f32', 1e-5),
    entry('tokenizer.ggml.model', 'text', 'llama'),
    entry('tokenizer.ggml.tokens', 'text', TOKENS),
    entry(
      'tokenizer.ggml.scores',
      'f32',
      TOKENS.map(() => 0),
    ),
    entry('tokenizer.ggml.token_type', 'i32', [
      2,
      3,
      3,
      ...BYTES.map(() => 6),
      1,
    ]),
    entry('tokenizer.ggml.bos_token_id', 'u32', 1),
    entry('tokenizer.ggml.eos_token_id', 'u32', EOS),
    entry('tokenizer.chat_template', 'text', template),
  ];
  const all = tensors(strength);
  let offset = 0;
  const infos = all.map(([name, data]) => {
    const shape =
      data.length === WIDTH ? [WIDTH] : [WIDTH, data.length / WIDTH];
    const info = [
      text(`${name}.weight`),
      u32(shape.length),
      ...shape.map(u64),
      u32(0),
      u64(offset),
    ];
    offset += data.byteLength;
    return Buffer.concat(info);
  });
  const head = Buffer.concat([
    Buffer.from('GGUF'),
    u32(3),
    u64(all.length),
    u64(entries.length),
    ...entries,
    ...infos,
  ]);
  return Buffer.concat([
    head,
    Buffer.alloc((32 - (head.length % 32)) % 32),
    ...all.map(([, data]) => Buffer.from(data.buffer)),
  ]);
}

/** The path of a real server, which .ci/run installs. */
export const realServer = (name, variable) =>
  process.platform === 'win32'
    ? undefined
    : (Bun.which(process.env[variable] ?? name) ?? undefined);
