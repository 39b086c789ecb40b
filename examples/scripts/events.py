"""Follows a run from Python: python3 events.py understudy run "Fix the failing test" """
import json
import subprocess
import sys

with subprocess.Popen([*sys.argv[1:], "--events"], stdout=subprocess.PIPE, encoding="utf-8") as run:
    for event in map(json.loads, run.stdout):
        if event["type"] == "attempt-start":
            print("Asking", event["runtime"])
        elif event["type"] == "tool-call":
            print("Calling", event["name"])
        elif event["type"] == "run-end":
            print(event["response"]["text"] if "response" in event else event["error"]["message"])
sys.exit(run.returncode)
