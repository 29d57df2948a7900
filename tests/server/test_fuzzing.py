import subprocess
import sys

from server.running import TOKEN, ask, tell

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_fault(start, folder, tmp_path):
    server = start("serve", folder, "--workers=1")
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", "--seed=0"]
    command += [f"--checks={CHECKS}", "--phases=examples,fuzzing", "--max-examples=25"]
    command += ["--exclude-path=/refit", f"--header=Authorization: Bearer {TOKEN}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr + server.log

    # Whatever it wrote, the model still answers and refits.
    assert ask(server.client, "/summary")["recent"] > 0
    assert tell(server.client, "/refit")["recent"] == 0
    assert len(ask(server.client, "/recommend")["items"]) == 10
