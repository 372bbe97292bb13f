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
  'Whoever finds this folder can read your sessions and copies of your files. Encrypt them?':
    '捡到这个文件夹的人可以读取你的会话和文件副本。要加密吗？',
  'Yes, with a passphrase': '是，用口令加密',
  'No, store them unencrypted, and do not ask again':
    '不，明文保存，以后不再询问',
  'Make a recovery key, in case you forget the passphrase?':
    '生成恢复密钥，以防忘记口令吗？',
  'Yes, show it now': '是，现在显示',
  'Recovery key: {0}': '恢复密钥：{0}',
  'I have written it down, away from this folder': '我已把它记在这个文件夹之外',
  'No, keep nothing of this run': '不，本次运行不保存任何内容',
  No: '不',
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
  'Type a name': '输入名称',
  'Model: {0}': '模型：{0}',
  'Model name': '模型名称',
  'Asking {0} for a reply and a tool call': '正在测试 {0} 的回复和工具调用',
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
  "There is no sandbox here, so commands ask first. These run a project's code with your full rights:":
    '这里没有沙箱，命令执行前会先询问。以下命令会以你的全部权限运行项目代码：',
  'Allow them without asking?': '允许它们不经询问直接运行？',
  'This folder may travel, so the key is sealed with a passphrase.':
    '此文件夹可能被随身携带，因此密钥将用口令加密。',
  'To go on without a passphrase, press Esc.': '按 Esc 可不用口令继续。',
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

export const DOCTOR_PHRASES: Phrases = {
  'Taken from your set-up:': '已采用的配置：',
  'Not taken:': '未采用：',
  ok: '正常',
  warn: '警告',
  fail: '失败',
  config: '配置',
  lsp: '语言服务器',
  'Language servers are turned off.': '语言服务器已关闭。',
  'No language server was found.': '未找到语言服务器。',
  'data folder': '数据目录',
  project: '项目',
  policy: '策略',
  sandbox: '沙箱',
  browser: '浏览器',
  model: '模型',
  'tool calls': '工具调用',
  window: '上下文窗口',
  speed: '速度',
  '{0}: writes only in the project, a closed home folder, and only allowed hosts and ports.':
    '{0}：只能写入项目，主目录不可见，只能连接已允许的主机和端口。',
  'Opened: {0}': '已开放：{0}',
  '/tmp is shared, and a command can reach a port that is opened outside while it runs.':
    '/tmp 是共用的；命令运行期间在沙箱外新开的端口，该命令也能访问。',
  'No namespaces: /tmp is shared, file names in the home folder can be listed, and scripts can change .git.':
    '没有命名空间：/tmp 是共享的，主目录中的文件名可被列出，脚本可以修改 .git。',
  'Commands can send signals to your other processes.':
    '命令可以向你的其他进程发送信号。',
  'A socket file that appears outside /run, /tmp and the home folder is hidden only from later commands.':
    '在 /run、/tmp 和主目录之外新出现的套接字文件，只对之后的命令隐藏。',
  '{0} cannot be written, so nothing is kept. Set MINICODE_HOME.':
    '无法写入 {0}，因此不会保存任何内容。请设置 MINICODE_HOME。',
  '{0} (a vault)': '{0}（已加密）',
  'Nothing is kept until there is a vault. Set MINICODE_PASSPHRASE, or start minicode in a terminal.':
    '加密之前不会保存任何内容。请设置 MINICODE_PASSPHRASE，或在终端中启动 minicode。',
  '{0} (trusted)': '{0}（已信任）',
  '{0} (nothing to trust)': '{0}（没有需要信任的配置）',
  'Not trusted: {0}. Read it, then run "minicode trust".':
    '未信任：{0}。请先阅读，再运行“minicode trust”。',
  'Missing. Unpack the whole minicode folder again.':
    '缺失。请重新解压整个 minicode 文件夹。',
  'None, so commands ask first.': '没有沙箱，命令执行前会先询问。',
  'No Chrome, Edge or Chromium was found.': '未找到 Chrome、Edge 或 Chromium。',
  '{0} in models/ replies': 'models/ 中的 {0} 回复正常',
  '{0} at {1} replies': '{0}（{1}）回复正常',
  '{0} did not reply in time.': '{0} 未能及时回复。',
  'No key for {0} at {1}. Run "minicode setup".':
    '{0}（{1}）没有密钥。请运行“minicode setup”。',
  native: '原生',
  text: '文本方式',
  'Only in text. Set "toolCalls" to "text".':
    '仅支持文本方式。请将 "toolCalls" 设为 "text"。',
  '{0} tokens': '{0} token',
  'From {0}:': '来自 {0}：',
  '(overridden)': '（已被覆盖）',
};
