# The keys of an srt-slurm recipe that decide its layout: three DEP8 prefill workers and one
# DEP16 decode worker on ten nodes. Every node runs its own engines, so every one is scraped.
#   srt-capture targets --recipe dynamo-vllm-data-parallel.yaml --nodelist 'node[01-10]'
name: dep8-dep16
resources: {gpus_per_node: 4, prefill_nodes: 6, prefill_workers: 3, decode_nodes: 4, decode_workers: 1}
frontend: {type: dynamo, enable_multiple_frontends: false}
backend:
  type: vllm
  vllm_config:
    prefill: {data-parallel-size: 8}
    decode: {data-parallel-size: 16}
benchmark: {type: custom, concurrencies: 256x1024}
