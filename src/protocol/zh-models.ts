import type { Phrases } from './language.ts';

const NETWORK: Phrases = {
  'connection refused': '连接被拒绝',
  'it does not answer': '没有响应',
  'the name is unknown': '无法解析域名',
  'Cannot reach {0}: {1}. Check the address, and that the server is running.':
    '无法连接 {0}：{1}。请检查地址，并确认服务已启动。',
  'Cannot reach {0} through the proxy {1}: {2}. Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.':
    '无法通过代理 {1} 连接 {0}：{2}。请检查 HTTPS_PROXY 和 HTTP_PROXY，或将该主机加入 NO_PROXY。',
  'The certificate of {0} comes from an unknown authority ({1}). Add your company\'s CA to the system store, or name its PEM file in "caFile".':
    '{0} 的证书由未知机构签发（{1}）。请将公司的 CA 加入系统证书库，或在 "caFile" 中指定其 PEM 文件。',
  'No secure connection to {0} ({1}). Check the host name, the clock, that the server speaks https, and whether it wants a "certFile".':
    '无法与 {0} 建立安全连接（{1}）。请检查主机名和系统时间，确认服务使用 https，以及是否需要 "certFile"。',
  'The proxy {0} would not connect to {1}. Check the credentials in HTTPS_PROXY, or list the host in NO_PROXY.':
    '代理 {0} 拒绝连接 {1}。请检查 HTTPS_PROXY 中的用户名和密码，或将该主机加入 NO_PROXY。',
  'The proxy set for {0} is not an http:// or https:// address. Correct HTTPS_PROXY, HTTP_PROXY or ALL_PROXY, or list the host in NO_PROXY.':
    '为 {0} 设置的代理不是 http:// 或 https:// 地址。请修改 HTTPS_PROXY、HTTP_PROXY 或 ALL_PROXY，或将该主机加入 NO_PROXY。',
  '{0} is not a readable file of PEM certificates.':
    '{0} 不是可读取的 PEM 证书文件。',
  '{0} is not a readable file of PEM with an unencrypted key.':
    '{0} 不是可读取且未加密的 PEM 私钥文件。',
  '{0} closed the connection.': '{0} 关闭了连接。',
  '{0} redirects to {1}, which was not followed. If that address is right, use it instead.':
    '{0} 重定向到 {1}，未跟随。如果该地址正确，请直接使用它。',
  '{0} redirects endlessly.': '{0} 的重定向没有尽头。',
};

/** A refusal is the address, the status, the server's own words and advice. */
const REFUSALS: Phrases = {
  'http{0} answered {1}: {2}': 'http{0} 返回 {1}：{2}',
  'with an error': '错误',
  '{0} -': '{0} -',
  '(no text)': '（无内容）',
  '{0} - The quota or balance is spent.': '{0} - 配额或余额已用完。',
  '{0} - Check that the API key is right, and belongs to this server.':
    '{0} - 请确认 API 密钥正确，且属于此服务。',
  '{0} - No API key was sent: set MINICODE_API_KEY or "apiKey".':
    '{0} - 未发送 API 密钥：请设置 MINICODE_API_KEY 或 "apiKey"。',
  '{0} - Put the proxy credentials in HTTP_PROXY.':
    '{0} - 请在 HTTP_PROXY 中写入代理的用户名和密码。',
  '{0} - Set "api" to "responses".': '{0} - 请将 "api" 设为 "responses"。',
  '{0} - Check the model\'s name, "{1}".': '{0} - 请检查模型名称 "{1}"。',
  '{0} Check "baseUrl", and that the server speaks the "{1}" API.':
    '{0} 请检查 "baseUrl"，并确认服务支持 "{1}" API。',
  '{0} "baseUrl" usually ends in /v1: try {1}.':
    '{0} "baseUrl" 通常以 /v1 结尾：请尝试 {1}。',
  '{0} (retry {1} of {2} in {3} s)':
    '{0}（{3} 秒后重试，第 {1} 次，共 {2} 次）',
  '{0} Try again in {1} minutes.': '{0} 请在 {1} 分钟后重试。',
  '{0} answered, but not as a model does.': '{0} 有响应，但不是模型的回复。',
  '{0} answered {1}, with no list of models.': '{0} 返回 {1}，没有模型列表。',
  'The reply from {0} broke off.': '来自 {0} 的回复中断了。',
  'The reply from {0} stopped for {1} s.': '来自 {0} 的回复停顿了 {1} 秒。',
  'This model does not take the effort "{0}"; using "{1}".':
    '该模型不接受思考强度 "{0}"，改用 "{1}"。',
  'The balance pays for a reply of only {0} tokens.':
    '余额只够支付 {0} token 的回复。',
  'Ollama lacks the memory for a window of {0} tokens; trying {1}.':
    'Ollama 的内存不足以容纳 {0} token 的窗口，改用 {1}。',
  "Cannot read {0}'s reply: {1}": '无法读取 {0} 的回复：{1}',
  'The API key or a configured header holds a character that HTTP does not allow, such as a line break.':
    'API 密钥或配置的请求头含有 HTTP 不允许的字符，例如换行。',
  'The server cannot stream, so replies will arrive whole.':
    '服务不支持流式输出，回复将一次显示。',
  'The server does not take "{0}"; leaving it out.':
    '服务不接受 "{0}"，已将其省略。',
};

const CHOICE: Phrases = {
  'No model is configured. Set MINICODE_BASE_URL and MINICODE_MODEL, or try --demo.':
    '尚未配置模型。请设置 MINICODE_BASE_URL 和 MINICODE_MODEL，或试试 --demo。',
  'No model is named for {0}. Set "model" or MINICODE_MODEL, or pass --model.':
    '尚未为 {0} 指定模型。请设置 "model" 或 MINICODE_MODEL，或使用 --model。',
  'The provider "{0}" needs an address: set "baseUrl" or MINICODE_BASE_URL.':
    '提供商 "{0}" 需要地址：请设置 "baseUrl" 或 MINICODE_BASE_URL。',
  'The policy in {0} does not allow {1}. It allows: {2}.':
    '{0} 中的策略不允许 {1}。允许的有：{2}。',
};

const PROOF: Phrases = {
  'The address lacked /v1: using {0}': '地址缺少 /v1，改用 {0}',
  'It replies, and calls tools.': '回复和工具调用均正常。',
  'It replies, and calls tools in text.': '回复正常，工具调用使用文本方式。',
  'The server does not take tools; describing them in the prompt instead.':
    '服务不接受工具参数，改为在提示词中描述工具。',
  'The model replies, but called no tool, natively or in text. Choose a model that is trained for tool use.':
    '模型能回复，但原生和文本方式都未调用工具。请选择支持工具调用的模型。',
  'The model sent an empty reply.': '模型的回复为空。',
  'It reads {0} tokens a second and writes {1}, so a small fix takes about {2} s.':
    '每秒读取 {0} token、生成 {1} token，一次小修复约需 {2} 秒。',
  'Context window: {0} tokens': '上下文窗口：{0} token',
  'The context window is only {0} tokens.': '上下文窗口只有 {0} token。',
  'The server does not state its context window, so {0} tokens are assumed. If it is smaller, set "contextWindow".':
    '服务未提供上下文窗口大小，按 {0} token 处理。若实际更小，请设置 "contextWindow"。',
  'Through /v1, Ollama often defaults to 4k and drops the rest silently. Restart it with OLLAMA_CONTEXT_LENGTH=64000.':
    '通过 /v1 访问时，Ollama 常默认为 4k，并静默丢弃超出部分。请用 OLLAMA_CONTEXT_LENGTH=64000 重启。',
  'Restart llama-server with -c 65536.': '请用 -c 65536 重启 llama-server。',
  'Load the model again with a greater context length.':
    '请用更大的上下文长度重新加载模型。',
  'Restart vLLM with a greater --max-model-len.':
    '请用更大的 --max-model-len 重启 vLLM。',
  'Raise it on the server; for Ollama, with OLLAMA_CONTEXT_LENGTH=64000.':
    '请在服务端调大；Ollama 可设置 OLLAMA_CONTEXT_LENGTH=64000。',
  'The server lists no chat model.': '服务没有列出对话模型。',
};

const ON_THE_STICK: Phrases = {
  'Loading {0} ({1} GB)…': '正在加载 {0}（{1} GB）…',
  'Still loading {0}: {1} s': '仍在加载 {0}：{1} 秒',
  'Loaded {0} in {1} s.': '已加载 {0}，用时 {1} 秒。',
  'The GPU failed, so the model runs on the CPU.':
    'GPU 出错，模型改用 CPU 运行。',
  "This llama-server runs without {0}, so it is several times slower. If the CPU has {1}, use a build from llama.cpp's own releases.":
    '此 llama-server 未使用 {0}，速度会慢数倍。如果 CPU 支持 {1}，请改用 llama.cpp 官方发布的版本。',
  'llama-server did not start: {0}': 'llama-server 未能启动：{0}',
  'llama-server ended ({0}). Its last output:':
    'llama-server 已退出（{0}）。最后的输出：',
  'models/ holds a model, but there is no llama-server to run it. Put llama.cpp\'s at {0}, with its libraries beside it, or on PATH. For another model, run "minicode setup".':
    'models/ 中有模型，但没有用来运行它的 llama-server。请将 llama.cpp 的 llama-server 连同其库文件放到 {0}，或放入 PATH。如需使用其他模型，请运行“minicode setup”。',
};

/** What people are told on the way to a model's first reply. */
export const MODEL_PHRASES: Phrases = {
  ...NETWORK,
  ...REFUSALS,
  ...CHOICE,
  ...PROOF,
  ...ON_THE_STICK,
};
