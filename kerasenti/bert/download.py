"""Downloads a model from Hugging Face, into the cache that its other tools share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kerasenti.bert.layout import CONFIG, TOKENIZER_FILES, missing_part
from kerasenti.bert.weights import LAYOUTS, weight_files
from kerasenti.support import progress
from kerasenti.support.errors import KerasentiError

# A name with no @revision means this commit, so that results do not change when the repository does.
PINNED = {"google-bert/bert-base-chinese": "8f23c25b06e129b6c986331a13d8d025a92cf0ea"}

_HUB = "https://huggingface.co"
_RETRY_AFTER_SECONDS = (1, 2, 4, 8)


def download(name: str) -> Path:
    """The folder of `owner/model` or `owner/model@revision`. A model that is cached needs no network."""
    from huggingface_hub import constants, try_to_load_from_cache

    repository, _, revision = name.partition("@")
    revision = revision or PINNED.get(repository, "main")
    try:
        cached = try_to_load_from_cache(repository, CONFIG, revision=revision)
        if isinstance(cached, str) and not missing_part(Path(cached).parent):
            return Path(cached).parent
        progress.say(f"Downloading {name} from {constants.ENDPOINT}.")
        with _only_from_the_endpoint():
            return _download_files(repository, revision)
    except KerasentiError:
        raise
    except Exception as error:  # The errors of huggingface_hub, its HTTP client and Xet share no class.
        raise KerasentiError(_explain(name, error)) from error


def _download_files(repository: str, revision: str) -> Path:
    """The weights come last, so a folder that has them is complete."""
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    folder = _download_file(repository, CONFIG, revision).parent
    commit = folder.name  # A branch could move while the other files are downloaded.

    def download_if_present(file: str) -> bool:
        try:
            _download_file(repository, file, commit)
        except EntryNotFoundError as error:
            # A mirror may answer with a plain 404, without the Hub's header for a missing file.
            cause = _real_error(error)
            if isinstance(cause, HfHubHTTPError) and cause.response.status_code == 404:
                return False
            raise
        return True

    for file in TOKENIZER_FILES:
        download_if_present(file)
    if any(map(download_if_present, LAYOUTS)):
        for shard in weight_files(folder)[1:]:
            _download_file(repository, shard.name, commit)
    return folder


def _download_file(repository: str, file: str, revision: str) -> Path:
    """The library retries a lost connection, but gives up if the server answers a file's request with 503."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError

    for seconds in _RETRY_AFTER_SECONDS:
        try:
            return Path(hf_hub_download(repository, file, revision=revision))
        except HfHubHTTPError as error:
            if not error.response.is_server_error:
                raise
            progress.say(f"The server answered {error.response.status_code}. Trying again in {seconds} s.")
            time.sleep(seconds)
    return Path(hf_hub_download(repository, file, revision=revision))


@contextmanager
def _only_from_the_endpoint() -> Iterator[None]:
    """Turn Xet off when HF_ENDPOINT names a mirror.

    With Xet, a mirror only passes on the address of Hugging Face's own storage, and the weights come from
    there. Those who need a mirror cannot reach it. The library has no argument for this, only this constant.
    """
    from huggingface_hub import constants

    before = constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_XET = before or constants.ENDPOINT != _HUB
    try:
        yield
    finally:
        constants.HF_HUB_DISABLE_XET = before


def _real_error(error: BaseException) -> BaseException:
    """The library reports most faults as "not in the cache", with the real error as the cause."""
    from huggingface_hub.errors import LocalEntryNotFoundError

    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        return error.__cause__
    return error


def _explain(name: str, error: BaseException) -> str:
    from huggingface_hub import constants, errors

    if isinstance(error, errors.HFValidationError):
        return f"There is no folder {name}. Set bert to a folder, or to a name such as owner/model."
    if isinstance(error, errors.RevisionNotFoundError):
        return f"{name} has no such revision. After the @, give a branch, a tag or a whole commit hash."
    if isinstance(error, errors.GatedRepoError):
        return f"{name} is a gated model. Accept its terms on Hugging Face, then run: hf auth login"
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"{name} is not a folder, nor a public model at {constants.ENDPOINT}. Check the name."
    error = _real_error(error)
    cause = str(error).partition("For more information")[0]
    return (
        f"{name} is not a folder, and could not be downloaded from {constants.ENDPOINT}. "
        f"{type(error).__name__}: {' '.join(cause.split()).rstrip('.')}. "
        "Check the name, the network and any proxy. Or set HF_ENDPOINT to a mirror, or bert to a folder."
    )
