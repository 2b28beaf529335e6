#!/usr/bin/env python3
"""A small benchmark client for a server with OpenAI's /v1/completions, such as llama-server.

    client.py --url http://127.0.0.1:8080 --rate 10 --requests 100 --result result.json

It needs only Python's standard library. docs/your-client.md explains the keys of its result.
"""

import argparse
import http.client
import json
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

TIMEOUT_S = 120

# A proxy's delay would pass for the server's.
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass
class Request:
    """What became of one request. A latency of 0 is unknown."""

    start_s: float  # on the monotonic clock
    ttft_s: float = 0
    latency_s: float = 0
    gaps_s: list[float] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    error: str = ""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Benchmark a server at one load, and write a result for srtscope.")
    parser.add_argument("--url", required=True, help="the server, without /v1")
    parser.add_argument("--result", required=True, type=Path, help="the JSON file to write")
    parser.add_argument("--rate", type=float, help="requests a second, evenly spaced (default no limit)")
    parser.add_argument("--concurrency", type=int, help="the most requests in flight (default no limit)")
    parser.add_argument("--requests", type=int, default=100, help="how many to send (default 100)")
    parser.add_argument("--tokens", type=int, default=32, help="the length of each reply (default 32)")
    parser.add_argument("--model", help="the model's name, if the server asks for one")
    return parser.parse_args()


def send(options: argparse.Namespace, number: int) -> Request:
    body = {
        "prompt": f"{number:06} is this request's number.",  # so that no cache has the whole prompt
        "max_tokens": options.tokens,
        "ignore_eos": True,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if options.model:
        body["model"] = options.model
    post = urllib.request.Request(
        options.url + "/v1/completions", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )

    start_s = time.monotonic()
    try:
        with opener.open(post, timeout=TIMEOUT_S) as reply:
            return read_reply(reply, start_s)
    except (OSError, ValueError, http.client.HTTPException) as error:
        return Request(start_s, error=f"{type(error).__name__} {error}")


def read_reply(reply: http.client.HTTPResponse, start_s: float) -> Request:
    arrivals_s: list[float] = []
    usage: dict[str, int] = {}
    for line in reply:
        if not line.startswith(b"data: {"):
            continue
        chunk = json.loads(line.removeprefix(b"data: "))
        if any(choice["text"] for choice in chunk.get("choices", [])):
            arrivals_s.append(time.monotonic())
        usage = chunk.get("usage") or usage

    if not arrivals_s or not usage:
        return Request(start_s, error="truncated reply")
    return Request(
        start_s,
        ttft_s=arrivals_s[0] - start_s,
        latency_s=arrivals_s[-1] - start_s,
        gaps_s=[later - earlier for earlier, later in zip(arrivals_s, arrivals_s[1:])],
        input_tokens=usage["prompt_tokens"],
        output_tokens=usage["completion_tokens"],
    )


def send_all(options: argparse.Namespace) -> list[Request]:
    start_s = time.monotonic()
    with ThreadPoolExecutor(max_workers=options.concurrency or options.requests) as pool:
        sent = []
        for number in range(options.requests):
            if options.rate:
                due_s = start_s + number / options.rate
                time.sleep(max(0, due_s - time.monotonic()))
            sent.append(pool.submit(send, options, number))
        return [request.result() for request in sent]


def main() -> None:
    options = parse_arguments()

    start_unix = time.time()
    requests = send_all(options)
    end_unix = time.time()

    succeeded = [request for request in requests if not request.error]
    result = {
        # The load. None means no limit.
        "request_rate": options.rate,
        "max_concurrency": options.concurrency,
        # The bounds.
        "benchmark_start_time_unix": start_unix,
        "benchmark_end_time_unix": end_unix,
        "duration": end_unix - start_unix,
        # The counts.
        "completed": len(succeeded),
        "failed": len(requests) - len(succeeded),
        "total_input_tokens": sum(request.input_tokens for request in succeeded),
        "total_output_tokens": sum(request.output_tokens for request in succeeded),
        # An item for each request. The percentiles are worked out from these.
        "start_times": [request.start_s for request in requests],
        "ttfts": [request.ttft_s for request in requests],
        "latencies": [request.latency_s for request in requests],
        "itls": [request.gaps_s for request in requests],
        "input_lens": [request.input_tokens for request in requests],
        "output_lens": [request.output_tokens for request in requests],
        "errors": [request.error for request in requests],
    }
    options.result.write_text(json.dumps(result))


if __name__ == "__main__":
    main()
