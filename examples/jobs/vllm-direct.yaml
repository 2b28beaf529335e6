# One vLLM server over two nodes, started from node01. Only its leader serves metrics.
frontend: {type: vllm, endpoints: ["node01:8000"]}
processes:
  - {role: agg, worker: 0, rank: 0, host: node02, gpus: 0-7}
  - {role: agg, worker: 0, rank: 1, host: node03, gpus: 0-7}
