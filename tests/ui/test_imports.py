import subprocess
import sys

from nowcast.settings import APP_DIR

# The first thread asks for the part and is held up on its way to the package; the second then
# starts on the package, which needs the part.
RACE = """
import sys, time
from concurrent.futures import ThreadPoolExecutor
from nowcast.ui.imports import import_parents_first

def hold_up(frame, event, arg):
    if frame.f_code.co_name == "_find_and_load" and frame.f_locals["name"] == "package":
        sys.settrace(None)
        while "package" not in sys.modules:
            time.sleep(0.01)

def import_part():
    sys.settrace(hold_up)
    import package.part

def import_package():
    time.sleep(0.2)
    import package

sys.path.append(sys.argv[1])
import_parents_first()
with ThreadPoolExecutor(2) as pool:
    for job in [pool.submit(import_part), pool.submit(import_package)]:
        job.result()
"""


def test_two_threads_can_import_a_package_and_its_part(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").write_text("import package.part")
    (tmp_path / "package/part.py").touch()
    subprocess.run([sys.executable, "-c", RACE, tmp_path], cwd=APP_DIR, check=True, timeout=120)
