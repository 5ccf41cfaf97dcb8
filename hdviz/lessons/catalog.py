"""Every lesson in this folder, in order."""

import importlib
import pkgutil

from hdviz import lessons
from hdviz.lessons.lesson import Lesson


def _find() -> dict[str, Lesson]:
    names = [each.name for each in pkgutil.iter_modules(lessons.__path__)]
    modules = [importlib.import_module(f"{lessons.__name__}.{name}") for name in names]
    found = [module.LESSON for module in modules if hasattr(module, "LESSON")]
    return {lesson.key: lesson for lesson in sorted(found, key=lambda lesson: lesson.number)}


LESSONS = _find()
COURSE = [(lesson, step) for lesson in LESSONS.values() for step in lesson.steps]
