"""Benchmarks llama-server: URL CONCURRENCY SECONDS RESULT [TOKENS]. The counts are those the server reported."""

import json
import pathlib
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

url, concurrency, seconds, path = sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), pathlib.Path(sys.argv[4])
tokens = int(sys.argv[5]) if len(sys.argv) > 5 else 20
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
start = time.time()


def user(number: int) -> list[dict[str, int]]:
    timings = []
    while time.time() - start < seconds:
        body = {"prompt": f"user {number} asks", "n_predict": tokens + number, "ignore_eos": True, "cache_prompt": False}
        with opener.open(url + "/completion", json.dumps(body).encode(), timeout=60) as answer:
            timings.append(json.load(answer)["timings"])
        time.sleep(0.05)
    return timings


with ThreadPoolExecutor(concurrency) as pool:
    answers = [timing for timings in pool.map(user, range(concurrency)) for timing in timings]
end = time.time()
path.parent.mkdir(exist_ok=True)
path.write_text(json.dumps({
    "max_concurrency": concurrency,
    "benchmark_start_time_unix": start,
    "benchmark_end_time_unix": end,
    "duration": end - start,
    "completed": len(answers),
    "total_input_tokens": sum(a["prompt_n"] for a in answers),
    "total_output_tokens": sum(a["predicted_n"] for a in answers),
}))
