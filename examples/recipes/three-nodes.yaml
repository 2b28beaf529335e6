# The layout that ../benchmark.sbatch measures: a prefill worker and two decode workers, a node each.
name: three-nodes
resources: {gpus_per_node: 2, prefill_nodes: 1, prefill_workers: 1, decode_nodes: 2, decode_workers: 2}
frontend: {type: dynamo, enable_multiple_frontends: false}
backend: {type: vllm}
benchmark: {type: custom, concurrencies: [4, 16]}
