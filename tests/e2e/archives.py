"""Archives made in memory."""

import io
import tarfile
import zipfile

from tools import run, tool


def pack(kind, members):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return out.getvalue()
    with tarfile.open(fileobj=out, mode="w:" + kind.removeprefix("tar").strip(".").replace("zst", "")) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return run(tool("zstd"), input=out.getvalue()).stdout if kind == "tar.zst" else out.getvalue()
