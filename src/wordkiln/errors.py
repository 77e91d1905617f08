"""Errors that a user can act on. Each message names the file, the cause and the remedy."""


class WordkilnError(Exception):
    """An expected failure; the command line shows it without a traceback."""


class InputError(WordkilnError):
    """A corpus, benchmark or vector file cannot be read."""


class SettingsError(WordkilnError):
    """A setting is unknown, out of range, or at odds with another."""


class RunFolderError(WordkilnError):
    """The run folder cannot be used as asked."""


class ResourceError(WordkilnError):
    """A parser or WordNet is neither installed nor downloadable."""


class WorkerError(WordkilnError):
    """The cluster could not finish a shard."""


class TrainingError(WordkilnError):
    """Training cannot start, or went wrong."""
