"""Every way of installing, from a clone by git URL that is then deleted. tools/test-delivery runs this."""

import json
import os
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from conftest import PROGRAM, ROOT

ENVIRONMENT = {key: value for key, value in os.environ.items() if key not in ("FLEETCAST", "PYTHONPATH")}
PIP_INSTALL = sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--target"
# Unoptimized, and without a process to announce each file, since that builds several times sooner.
QUICKLY = "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_RULE_MESSAGES=OFF"


def call(*command, cwd=None, status=0, **environment):
    process = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True,
                             env={**ENVIRONMENT, **{key: str(value) for key, value in environment.items()}})
    assert process.returncode == status, process.stdout + process.stderr
    return process.stdout + process.stderr if status else process.stdout


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """The URL of a repository of the working tree, so that what is not yet committed is tested too."""
    path = tmp_path_factory.mktemp("origin")
    call("git", "init", "-q", path)
    git = ("git", f"--git-dir={path}/.git", f"--work-tree={ROOT}", "-c", "user.name=test",
           "-c", "user.email=test@invalid")
    call(*git, "add", "-A", cwd=ROOT)
    call(*git, "commit", "-q", "--no-verify", "--no-gpg-sign", "-m", "The working tree", cwd=ROOT)
    return f"file://{path}"


@pytest.fixture(scope="module")
def built(origin, tmp_path_factory):
    path = tmp_path_factory.mktemp("built")
    clone = path / "clone"
    call("git", "clone", "-q", origin, clone)
    call("cmake", "-B", "build", "-DBUILD_TESTING=OFF", "-DCMAKE_INSTALL_PREFIX=/usr", *QUICKLY, cwd=clone)
    call("cmake", "--build", "build", "--parallel", os.cpu_count(), cwd=clone)
    call("cmake", "--install", "build", "--prefix", path / "prefix", cwd=clone)
    call("cpack", "--config", "build/CPackConfig.cmake", "-B", path / "package", cwd=clone)
    # The install from the git URL compiles the command as this would, so once is enough.
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", path, "tools/python", cwd=clone,
         FLEETCAST_PREBUILT=PROGRAM)
    shutil.rmtree(clone)
    (deb,), (wheel,) = path.glob("package/fleetcast_*.deb"), path.glob("fleetcast-*.whl")
    call("dpkg-deb", "--extract", deb, path / "unpacked")
    return SimpleNamespace(cmake=path / "prefix", deb=path / "unpacked" / "usr", package=deb, wheel=wheel)


@pytest.fixture(params=["cmake", "deb"])
def prefix(built, request):
    return getattr(built, request.param)


def test_init_run_and_report_in_an_empty_folder(prefix, tmp_path):
    program = prefix / "bin" / "fleetcast"
    call(program, "init", "-o", "mine.yaml", cwd=tmp_path)
    assert "Cheapest that meets the SLA" in call(program, "run", "mine.yaml", "--set=duration=8h", cwd=tmp_path)
    call(program, "report", "results/mine.h5", cwd=tmp_path)
    assert "Chart.js v" in (tmp_path / "results" / "mine.html").read_text()


def test_the_example_builds_with_pkg_config_and_with_cmake(prefix, tmp_path):
    example = prefix / "share/doc/fleetcast/example"
    (package,) = prefix.glob("lib*/**/fleetcast.pc")
    flags = call("pkg-config", "--cflags", "--libs", "fleetcast", PKG_CONFIG_PATH=package.parent).split()
    call("cc", "-std=c99", "-Wall", "-Werror", example / "headroom.c", *flags, "-lm", "-o", tmp_path / "headroom")
    call("cmake", "-S", example, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", tmp_path / "build")
    for program in tmp_path / "headroom", tmp_path / "build" / "headroom":
        fixed, headroom = call(program, example / "headroom.yaml", tmp_path / "results.h5",
                               LD_LIBRARY_PATH=package.parents[1]).splitlines()
        assert "89.33" in fixed and headroom.endswith("cheapest that meets the SLA")  # 2 x 24 h at 1.861
    assert [path.name for path in (prefix / "include").iterdir()] == ["fleetcast.h"]


def test_the_package_names_what_it_needs(built):
    depends = call("dpkg-deb", "--field", built.package, "Depends")
    assert all(name in depends for name in ("libhdf5", "libgsl", "libyaml", "libyajl", "libarchive", "tzdata"))


def test_the_man_page_and_the_completions_load(built):
    share = built.deb / "share"
    groff = subprocess.run(["groff", "-k", "-man", "-ww", "-Tutf8", "-P-cbou", share / "man/man1/fleetcast.1"],
                           capture_output=True, text=True)
    assert groff.stderr == "" and "--stepwise" in groff.stdout
    fish = call("fish", "--no-config", "-c", 'source $argv[1]; complete -C "fleetcast run --step"',
                share / "fish/vendor_completions.d/fleetcast.fish")
    assert fish.startswith("--stepwise\tWalk every step")
    zsh = call("zsh", "-f", "-c", '_arguments() { print -l -- "$@" }; words=(fleetcast run -) CURRENT=3; source $0',
               share / "zsh/vendor-completions/_fleetcast")
    assert "--output[The results file" in zsh and "*--set[" in zsh
    assert (share / "bash-completion/completions/fleetcast").is_file()


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_all_that_a_notebook_needs(built, origin, source, tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    call(*PIP_INSTALL, site, built.wheel if source == "wheel" else f"git+{origin}#subdirectory=tools/python",
         CMAKE_ARGS=" ".join([*QUICKLY, "-DFLEETCAST_LTO=OFF"]))
    work.mkdir()
    shutil.copy(ROOT / "tools/python/notebooks/plan-from-requests.ipynb", work)
    # No other fleetcast can be found.
    notebook = json.loads(call(sys.executable, "-m", "nbconvert", "--to=notebook", "--execute", "--stdout",
                               "plan-from-requests.ipynb", cwd=work, PYTHONPATH=site, PATH=work))
    shown = [output.get("data", {}) for cell in notebook["cells"] for output in cell.get("outputs", [])]
    assert sum("image/png" in each for each in shown) == 4 and "the advice held in" in str(shown)
    assert "<h4>Choose " in str(shown) and "Report drafting" in (work / "plan.html").read_text()
    (version,) = (path.stem.split("-")[1] for path in site.glob("fleetcast-*.dist-info"))
    assert call(site / "bin" / "fleetcast", "--version", PYTHONPATH=site) == f"fleetcast {version}\n"
    assert (site / "fleetcast" / "py.typed").exists() and "-py3-none-linux_" in built.wheel.name


def test_the_wheel_names_every_library_that_is_missing(built, tmp_path):
    call(*PIP_INSTALL, tmp_path, built.wheel)
    program = tmp_path / "fleetcast_command" / "fleetcast"
    program.write_bytes(program.read_bytes().replace(b"libyaml-", b"libgone-").replace(b"libyajl.", b"liblost."))
    for command in [tmp_path / "bin" / "fleetcast"], [sys.executable, "-c", "import fleetcast; fleetcast.catalog()"]:
        assert re.search(r"lacks: libgone-0\S+, liblost", call(*command, status=1, PYTHONPATH=tmp_path))


def test_the_package_installs_alone_and_finds_the_command_on_the_path(built, origin, tmp_path):
    call(*PIP_INSTALL, tmp_path, f"git+{origin}#subdirectory=tools/python", FLEETCAST_PREBUILT="none")
    code = "import fleetcast, sys; print(fleetcast.run(sys.argv[1]).frame().cost.tolist())"
    assert call(sys.executable, "-c", code, ROOT / "tests/formats/v1/scenario.yaml", PYTHONPATH=tmp_path,
                PATH=built.cmake / "bin") == "[6.0, 12.0]\n"
    assert not (tmp_path / "fleetcast_command" / "fleetcast").exists()


def test_a_build_names_what_is_missing(origin, tmp_path):
    printed = call(*PIP_INSTALL, tmp_path / "site", f"git+{origin}#subdirectory=tools/python", status=1,
                   PKG_CONFIG_LIBDIR=tmp_path)
    assert "yaml-0.1" in printed and "libyaml-dev libyajl-dev" in printed
