import type { Phrases } from '../../protocol/language.ts';

export const PHRASES: Phrases = {
  'minicode setup': 'minicode 设置',
  'Nothing was saved.': '未保存任何内容。',
  'Saved to {0}': '已保存到 {0}',
  '{0} overrides what is saved here.': '{0} 会覆盖这里保存的设置。',
  'This folder is shared and {0} does not exist, so nothing can be saved.':
    '此文件夹是共享的，而 {0} 不存在，因此不能保存。',
  'Cannot write to {0}, so nothing can be saved.':
    '无法写入 {0}，因此不能保存。',
  'Set MINICODE_HOME to a writable folder, or set MINICODE_BASE_URL and MINICODE_MODEL.':
    '请将 MINICODE_HOME 设为可写的文件夹，或设置 MINICODE_BASE_URL 和 MINICODE_MODEL。',
  Leave: '退出',
  'Type something, or press Ctrl+C to leave.': '请输入内容，或按 Ctrl+C 退出。',
  'Looking for local servers': '正在查找本机服务',
  'Which server?': '使用哪个服务？',
  'Which provider?': '使用哪个提供商？',
  'Which model?': '使用哪个模型？',
  'A provider from the list': '从列表中选择提供商',
  'Another address': '其他地址',
  'The demo, which needs no model': '演示（无需模型）',
  'The current one, {0}': '当前服务：{0}',
  'models: {0}': '{0} 个模型',
  'needs a key': '需要密钥',
  'key from {0}': '密钥来自 {0}',
  'Address, such as 192.168.1.20:8080': '地址，例如 192.168.1.20:8080',
  'That is not an http or https address.': '这不是 http 或 https 地址。',
  'API key for {0}, or the name of a variable that holds it':
    '{0} 的 API 密钥，或存放密钥的环境变量名',
  'Asking for the models': '正在获取模型列表',
  'The server lists no chat model.': '服务没有列出对话模型。',
  'Type a name': '输入名称',
  'Model: {0}': '模型：{0}',
  'Model name': '模型名称',
  'The address lacked /v1: using {0}': '地址缺少 /v1，改用 {0}',
  'Asking {0} for a reply and a tool call': '正在测试 {0} 的回复和工具调用',
  'It replies, and calls tools.': '回复和工具调用均正常。',
  'It replies, and calls tools in text.': '回复正常，工具调用使用文本方式。',
  'The server does not take tools; describing them in the prompt instead.':
    '服务不接受工具参数，改为在提示词中描述工具。',
  'The model replies, but called no tool, natively or in text. Choose a model that is trained for tool use.':
    '模型能回复，但原生和文本方式都未调用工具。请选择支持工具调用的模型。',
  'The model sent an empty reply.': '模型的回复为空。',
  'Context window: {0} tokens': '上下文窗口：{0} token',
  'The context window is only {0} tokens.': '上下文窗口只有 {0} token。',
  'The server does not state its context window, so {0} tokens are assumed. If it is smaller, set "contextWindow".':
    '服务未提供上下文窗口大小，按 {0} token 处理。若实际更小，请设置 "contextWindow"。',
  'Ollama often defaults to 4k and drops the rest silently. Restart it with OLLAMA_CONTEXT_LENGTH=64000.':
    'Ollama 常默认为 4k，并静默丢弃超出部分。请用 OLLAMA_CONTEXT_LENGTH=64000 重启。',
  'Restart llama-server with -c 65536.': '请用 -c 65536 重启 llama-server。',
  'Load the model again with a greater context length.':
    '请用更大的上下文长度重新加载模型。',
  'Restart vLLM with a greater --max-model-len.':
    '请用更大的 --max-model-len 重启 vLLM。',
  'Raise it on the server; for Ollama, with OLLAMA_CONTEXT_LENGTH=64000.':
    '请在服务端调大；Ollama 可设置 OLLAMA_CONTEXT_LENGTH=64000。',
  'What now?': '接下来？',
  'Try again': '重试',
  'Enter a key': '输入密钥',
  'Name a CA file': '指定 CA 文件',
  'Choose another model': '换一个模型',
  'Enter another address': '输入其他地址',
  'Choose another server': '换一个服务',
  'Save it anyway': '仍然保存',
  'The server refused the key.': '服务拒绝了该密钥。',
  'The server needs a key.': '服务需要密钥。',
  'Path of the CA file, in PEM': 'CA 文件路径（PEM 格式）',
  'There is no such file.': '文件不存在。',
  'connection refused': '连接被拒绝',
  'it does not answer': '没有响应',
  'the name is unknown': '无法解析域名',
  'Cannot reach {0}: {1}. Check the address, and that the server is running.':
    '无法连接 {0}：{1}。请检查地址，并确认服务已启动。',
  'Cannot reach {0} through the proxy {1}: {2}. Check HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.':
    '无法通过代理 {1} 连接 {0}：{2}。请检查 HTTPS_PROXY 和 HTTP_PROXY，或将该主机加入 NO_PROXY。',
  'The certificate of {0} comes from an unknown authority ({1}). Add your company\'s CA to the system store, or name its PEM file in "caFile".':
    '{0} 的证书由未知机构签发（{1}）。请将公司的 CA 加入系统证书库，或在 "caFile" 中指定其 PEM 文件。',
  "There is no sandbox here, so commands ask first. These run a project's code with your full rights:":
    '这里没有沙箱，命令执行前会先询问。以下命令会以你的全部权限运行项目代码：',
  'Allow them without asking?': '允许它们不经询问直接运行？',
  'This folder may travel, so the key is sealed with a passphrase.':
    '此文件夹可能被随身携带，因此密钥将用口令加密。',
  'New passphrase': '设置口令',
  'The passphrase again': '再输入一次口令',
  'Use at least {0} characters.': '请至少使用 {0} 个字符。',
  'The two differ.': '两次输入不一致。',
  Passphrase: '口令',
  'That passphrase does not open the key. If it is lost, remove "apiKey" from config.json.':
    '口令无法解开密钥。如果忘记了，请从 config.json 中删除 "apiKey"。',
  'No, ask each time': '否，每次询问',
  'Yes, in every project': '是，对所有项目生效',
};
