import type { Phrases } from '../../../protocol/language.ts';

export const PHRASES: Phrases = {
  Providers: '模型服务',
  Provider: '模型服务',
  Bots: '机器人',
  Bot: '机器人',
  Platforms: '平台',
  Platform: '平台',
  Save: '保存',
  Cancel: '取消',
  Edit: '编辑',
  Remove: '删除',
  'Remove {0}?': '删除 {0}？',
  Name: '名称',
  Address: '地址',
  Model: '模型',
  Models: '模型列表',
  None: '无',
  Optional: '可选',
  Automatic: '自动',
  Unchanged: '保持不变',
  Default: '默认',
  'The servers that run your models. New chats use the one in force.':
    '运行模型的服务。新对话使用当前生效的服务。',
  'Add provider': '添加服务',
  'Edit provider': '编辑服务',
  'No provider yet': '还没有模型服务',
  'Add a vendor or a server of your own, import its models, and test it.':
    '添加厂商或自建服务，导入模型，然后测试。',
  'These win over the default chosen here: {0}':
    '以下设置优先于此处的默认服务：{0}',
  'Current server': '当前服务',
  'In force': '当前生效',
  'Shipped in the folder': '文件夹内置',
  'From the project': '来自项目',
  'From variables': '来自环境变量',
  'From the command line': '来自命令行',
  'API key': 'API 密钥',
  Set: '已设置',
  Sealed: '已加密',
  Locked: '已锁定',
  'Not chosen': '未选择',
  'Import models': '导入模型',
  Test: '测试',
  'Make default': '设为默认',
  'Waiting for the server…': '正在等待服务响应…',
  Preset: '预设',
  'Another server': '其他服务',
  'A change of host, port or scheme drops the stored key.':
    '更改主机、端口或协议会清除已保存的密钥。',
  'It is never shown again. Local servers need none.':
    '保存后不再显示。本地服务无需密钥。',
  'Remove the stored key': '删除已保存的密钥',
  'Or import the models after saving': '也可在保存后导入模型',
  'API format': 'API 格式',
  'Context window': '上下文窗口',
  Unlock: '解锁',
  Passphrase: '口令',
  'The passphrase again': '再输入一次口令',
  'The two passphrases differ.': '两次输入的口令不一致。',
  'This folder may travel, so the key is sealed with a passphrase.':
    '此文件夹可能被随身携带，因此密钥将用口令加密。',
  'A passphrase has at least {0} characters.': '口令至少需要 {0} 个字符。',
  'That passphrase does not open the API key.': '口令无法解开密钥。',
  'Unlock the keys with your passphrase.': '请用口令解锁密钥。',
  'The name "{0}" is taken. Choose another.': '名称“{0}”已被使用，请换一个。',
  'Give an address such as http://localhost:8080/v1.':
    '请输入地址，例如 http://localhost:8080/v1。',
  'It has no address.': '尚未设置地址。',
  'The key in {0} would be sent to {1}. Remove it there first.':
    '{0} 中的密钥会被发送到 {1}，请先将其移除。',
  'Models found: {0}': '找到 {0} 个模型',
  'Type its name in Edit.': '请在“编辑”中输入模型名称。',
  'No model is chosen.': '尚未选择模型。',
  'Import the models, or type a name in Edit.':
    '请导入模型，或在“编辑”中输入名称。',
  'The server does not state its context window, so {0} tokens are assumed. If it is smaller, set "contextWindow".':
    '服务未提供上下文窗口大小，按 {0} token 处理。若实际更小，请在“编辑”中设置。',
  'The server refused the key. Enter another in Edit.':
    '服务拒绝了密钥，请在“编辑”中更换。',
  'The server needs a key. Enter one in Edit.':
    '服务需要密钥，请在“编辑”中输入。',
  'Name your company’s CA file as "caFile" in config.json.':
    '请在 config.json 中用 "caFile" 指定公司的 CA 文件。',
  'Check that the server is running, and the address and model in Edit.':
    '请确认服务正在运行，并在“编辑”中检查地址和模型。',
  'Each has its own prompt, model, tools and working folder.':
    '每个机器人都有自己的提示词、模型、工具和工作目录。',
  'Add bot': '添加机器人',
  'Edit bot': '编辑机器人',
  Prompt: '提示词',
  Tools: '工具',
  'The one in force': '当前生效的服务',
  'Where the server was started': '启动服务时所在的目录',
  'Talk to a bot from Feishu or Lark. Only paired users are served.':
    '在飞书或 Lark 中与机器人对话。仅响应已配对的用户。',
  'Add connection': '添加连接',
  'Edit connection': '编辑连接',
  'No connection yet': '还没有连接',
  'Add the ID and secret of an app that has a bot. No public address is needed.':
    '填入已启用机器人的应用的 ID 和密钥，无需公网地址。',
  Feishu: '飞书',
  'App secret': 'App Secret',
  'It is never shown again.': '保存后不再显示。',
  'Stay connected': '保持连接',
  Connecting: '连接中',
  Connected: '已连接',
  Failed: '失败',
  Off: '已关闭',
  'Paired users': '已配对用户',
  'Pair a user': '配对用户',
  'Unpair {0}': '取消配对 {0}',
  'Its secret and its paired users are deleted.':
    '其密钥和已配对用户将被删除。',
  'Send this code to the bot in a private chat before {0}. Whoever sends it can run commands here.':
    '请在 {0} 之前私聊机器人并发送此配对码。发送者将能在本机运行命令。',
  'Its key is deleted. What uses it stops until you choose another provider for it.':
    '其密钥将被删除。使用它的内容会停止，直到你为其另选模型服务。',
  'What uses it stops until you choose another bot for it. Chats can still be read.':
    '使用它的内容会停止，直到你为其另选机器人。对话仍可查看。',
  'Nothing uses it.': '没有内容在使用它。',
  Chats: '对话',
  Connections: '连接',
  'Keys and secrets are sealed. What needs them waits for the passphrase.':
    '密钥已加密，需要它们的功能正在等待口令。',
  'If it is lost, remove what has a sealed key and add it again.':
    '如果忘记了，请删除带有加密密钥的项目后重新添加。',
  'The App Secret is sealed. Press Unlock, or set MINICODE_PASSPHRASE.':
    'App Secret 已加密。请点击“解锁”，或设置 MINICODE_PASSPHRASE。',
  'Its bot is not in this folder. Choose another.':
    '它的机器人已不存在，请另选一个。',
  'Choose a bot': '请选择机器人',
  '{0} answered: {1}': '{0} 返回：{1}',
  'Its provider has been removed. Choose another in Edit.':
    '它的模型服务已被删除，请在“编辑”中另选一个。',
  'The server does not list {0}, so {1} is chosen.':
    '服务未列出 {0}，已改用 {1}。',
  'The server states a window of only {0} tokens.':
    '服务声明的窗口只有 {0} 个 token。',
  'There is no provider "{0}".': '没有模型服务“{0}”。',
  'An App ID is "cli_" and 16 hex digits.':
    'App ID 由“cli_”和 16 位十六进制数字组成。',
  'Give an https:// address, or "feishu" or "lark".':
    '应为 feishu、lark 或 https:// 地址。',
  'a key is one line of ASCII': '密钥应为一行 ASCII 字符',
  'use letters, digits, spaces and . _ : -':
    '只能使用文字、数字、空格和 . _ : -',
  'That app has a connection already.': '该应用已有连接。',
};
