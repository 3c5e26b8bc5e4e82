"""A file storage in which a file is either whole or absent, even after a crash or on a full disk."""

import os
import shutil
import uuid
from pathlib import Path
from typing import IO

from django.core.files.storage import FileSystemStorage


class AtomicFileStorage(FileSystemStorage):
    def _save(self, name: str, content: IO[bytes]) -> str:
        target = Path(self.path(name))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with partial.open("wb") as file:
                content.seek(0)
                shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
        return name.replace("\\", "/")
