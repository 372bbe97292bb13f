export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --soft: #59636e; --panel: #f6f8fa; --rule: #d8dee4; --accent: #0b62d6; --user: #edf4ff; --added: #dafbe1; --removed: #ffebe9; --bad: #cf222e }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1319; --ink: #e3e9f0; --soft: #96a0ab; --panel: #171c24; --rule: #2f3742; --accent: #6cb0ff; --user: #15243a; --added: #14351f; --removed: #431b1e; --bad: #ff8078 }
}
body { max-width: 52rem; margin: 0 auto; padding: 2rem 1rem 4rem; background: var(--page); color: var(--ink); font: 16px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
header { border-bottom: 1px solid var(--rule) }
header p { margin: 0; color: var(--soft); font-size: .85rem }
h1 { margin: 0 0 1rem; font-size: 1.5rem; line-height: 1.3 }
h2, h3 { font-size: 1.15rem }
a[href] { color: var(--accent) }
img { display: block; max-width: 100%; margin-top: .5rem }
pre, code, .call summary { font: .85rem/1.5 ui-monospace, Consolas, monospace }
code { padding: .1em .3em; border-radius: 4px; background: var(--panel) }
pre { padding: .75rem; border-radius: 8px; background: var(--panel); overflow: auto }
pre code { padding: 0 }
table { border-collapse: collapse }
th, td { padding: .3rem .75rem; border: 1px solid var(--rule) }
blockquote { margin-left: 0; padding-left: 1rem; border-left: 3px solid var(--rule); color: var(--soft) }
summary { cursor: pointer }
small, .aside, .hunk { color: var(--soft) }
.user { margin: 2rem 0 1rem; padding: .75rem 1rem; border-left: 3px solid var(--accent); border-radius: 8px; background: var(--user); white-space: pre-wrap }
.call { margin: .5rem 0; border: 1px solid var(--rule); border-radius: 8px; overflow: hidden }
.call summary { padding: .4rem .75rem; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.call em { color: var(--bad) }
.call pre { max-height: 32rem; margin: 0; border-top: 1px solid var(--rule); border-radius: 0; white-space: pre-wrap }
.line { display: block }
.added { background: var(--added) }
.removed { background: var(--removed) }
`;
