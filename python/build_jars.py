"""Builds the jars with Maven, and puts them in the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PROFILES = {"spark3_2.12": ["-Pspark3"], "spark4_2.13": []}


class BuildJars(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        maven = shutil.which("mvn")
        if maven is None:
            raise RuntimeError(
                "Building Tensorlane from source needs Maven and a JDK 17. Install them, or use a wheel."
            )
        root = Path(self.root).parent
        package = [maven, "--batch-mode", "--quiet", "-DskipChecks", "-Dmaven.test.skip", "-pl", "bundle", "-am"]
        for line, profile in PROFILES.items():
            subprocess.run([*package, *profile, "package"], cwd=root, check=True)
            name = f"tensorlane-{line}-{self.metadata.version}.jar"
            build_data["force_include"][str(root / "bundle" / "target" / name)] = f"tensorlane/jars/{name}"
