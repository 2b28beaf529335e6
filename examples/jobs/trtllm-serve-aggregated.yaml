# One trtllm-serve worker. Use --wait-ready, since it takes minutes to load.
frontend: {type: trtllm_serve, endpoints: ["node01:8000"]}
processes:
  - {role: agg, host: node01, gpus: 0-3}
