// The PGN baseline with the paper's own settings.
(import '../baselines/pgn.jsonnet') + (import '../lib/paper.libsonnet').recurrent
