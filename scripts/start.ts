// `bun start` moves to the checkout, and notes where the user typed it.
process.chdir(process.env.npm_config_local_prefix ?? '.');
await import('../src/main.ts');

export {};
