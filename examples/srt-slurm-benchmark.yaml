# The benchmark block of an srt-slurm recipe. The container must have srt-capture,
# and a copy of this recipe at /configs/recipe.yaml: without that, the plan comes
# from srt-slurm's variables alone, is unverified, and has no GPUs.
#
# Power needs srt-dcgm or dcgm-exporter on each node. If srt-slurm's own telemetry
# is on, it owns the power package, and the sidecar only writes the windows.
benchmark:
  type: custom
  env:
    CONC_LIST: "4 16 64"
  command: |
    unset AIPERF_SERVER_METRICS_URLS
    srt-capture run --recipe /configs/recipe.yaml --power --log-dir /logs -- bash -ec '
      for c in $CONC_LIST; do
        srt-capture window --concurrency $c --result /logs/results/c$c.json -- \
          vllm bench serve --base-url http://$SRT_FRONTEND_HOST:$SRT_FRONTEND_PORT --model /model \
            --max-concurrency $c --num-prompts $((10 * c)) \
            --save-result --save-detailed --result-dir /logs/results --result-filename c$c.json
      done'
