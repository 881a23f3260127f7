"""The page of a sweep of 2,000 strategies, and the comparison of two such files."""

from harness import FLEETCAST, Setting, execute, judge

SCENARIO = """
duration: 1d
workloads: {chat: {model: llama-3.1-8b, arrivals: {rate: 1/min}, input_tokens: 1000, output_tokens: 200}}
defaults: {instance: aws/g6e.xlarge}
strategies: {serverless: {scaling: {policy: serverless}}}
sweep:
  strategies.serverless.scaling.target: {from: 1, to: 40, step: 1}
  strategies.serverless.scaling.idle_timeout: {from: 10s, to: 500s, step: 10s}
"""


def run(setting: Setting) -> list[bool]:
    scenario, results, page = (setting.scratch / name for name in ("sweep.yaml", "sweep.h5", "sweep.html"))
    scenario.write_text(SCENARIO)
    execute([FLEETCAST, "run", str(scenario), "-o", str(results), *(["--set=duration=1h"] if setting.quick else [])])
    _, reporting, _ = execute([FLEETCAST, "report", str(results)])
    _, comparing, _ = execute([FLEETCAST, "compare", str(results), str(results)])
    return [
        judge("report of 2,000 strategies, CPU s", reporting, 2),
        judge("its page, MB", page.stat().st_size / 1e6, 5),
        judge("compare of two such files, CPU s", comparing, 2),
    ]
