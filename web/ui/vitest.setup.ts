import fc from 'fast-check';

// Property tests are repeatable. Set CAIRN_SEED to try other cases.
fc.configureGlobal({ seed: Number(process.env.CAIRN_SEED ?? 1), numRuns: 500 });
