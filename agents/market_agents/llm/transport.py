"""One request to a provider: the key, the retries, and telling a passing fault from a lasting mistake."""

import functools
import importlib
import json
import logging
import os
import random
import re
import time
from collections.abc import Mapping
from contextlib import closing
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from types import ModuleType
from typing import Any

from market_agents.llm.apis import Api
from market_agents.llm.errors import ContextTooLong, Fault, Garbled, PromptFiltered, ProviderDown, Refused
from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import WRONG_FORM, Endpoint
from market_agents.llm.replies import Reply
from market_agents.llm.streams import EVENT, whole
from market_core import Json, UserError
from market_core.calls import clean_text
from market_core.errors import import_extra
from market_core.keys import blanked_fault
from market_core.rendering import printable

NO_KEY = "no-key"
"""The SDK insists on a key, and local servers take any."""
WANTS_KEY = "wants a key, and was sent none. Name the variable that holds it with the option api_key_env"
LONGEST_BACKOFF = 60
LONGEST_RETRY_AFTER = 900
LONGEST_FAULT_TEXT = 300
CONNECT_TIMEOUT = 15
PLAIN_HEADERS = re.compile(r"host|accept(-encoding)?|content-(length|type)|user-agent|anthropic-version")

PASSING = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_EARLY,
    HTTPStatus.TOO_MANY_REQUESTS,
)
TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum (model|prompt) length"
    r"|input token count .*exceeds|too many input tokens|exceeded model token limit"
    r"|prompt (too long|exceeds max length)|range of input length should be"
    r"|context shift|`inputs` (tokens|must have less)",
    re.IGNORECASE,
)
NEVER_FITS = re.compile(r"request too large", re.IGNORECASE)
"""It comes as a 429, but one request is over the account's limit for a minute, so waiting is no cure."""
FILTERED = re.compile(
    r"(flagged|policy|safety).*invalid_prompt|content_filter|content filtering policy|input was flagged"
    r"|content_policy_violation|data_inspection_failed|content exists risk",
    re.IGNORECASE,
)
NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
BAD_KEY = re.compile(r"invalid_api_key|api key not valid|(incorrect|invalid) api key", re.IGNORECASE)
BAD_MODEL = re.compile(r"model_not_found|model not exist|not a valid model|invalid model", re.IGNORECASE)

logger = logging.getLogger("marketzoo.llm")


class Transport:
    def __init__(self, model: str, options: LLMOptions, endpoint: Endpoint) -> None:
        self.model, self.options, self.endpoint = model, options, endpoint
        self.host = endpoint.host

    def post(self, api: Api, body: Json) -> Reply:
        """Send a request until a reply comes."""
        key = self._key()
        faults: list[str] = []
        while True:
            try:
                reply = self._attempt(api, body, key)
            except Fault as fault:
                text = _safe_to_show(str(fault), key)
                self._stop_if_hopeless(fault, text, faults)
                wait = max(fault.retry_after, self._backoff(len(faults)))
                logger.warning("%s at %s: %s Trying again in %.0f s.", self.model, self.host, text, wait)
                faults.append(text)
            else:
                return reply.model_copy(update={"faults": faults})
            time.sleep(wait)

    def _key(self) -> str:
        variable = self.endpoint.key_variable
        key = os.environ.get(variable, "").strip() if variable else ""
        if not key and self.endpoint.needs_key:
            raise UserError(
                f"{self.model} needs a key: set {variable}. A local server needs only a base URL."
            )
        if not (key.isascii() and key.isprintable()):
            raise UserError(f"The key in {variable} holds a character that no key has. Copy it again.")
        return key or NO_KEY

    def _attempt(self, api: Api, body: Json, key: str) -> Reply:
        sdk, deadline = _sdk(self.endpoint), time.time() + self.options.timeout
        timeout = sdk.Timeout(self.options.timeout, connect=min(self.options.timeout, CONNECT_TIMEOUT))
        how = {"timeout": timeout, "headers": api.headers(body)}
        try:
            # The typed methods walk the whole history on each request, and check nothing that comes back.
            stream = _connection(self.endpoint, key, os.getpid()).post(
                api.path, body=body, cast_to=object, options=how, stream=True, stream_cls=sdk.Stream[object]
            )
        except sdk.APIStatusError as error:
            wait = _retry_after(error.response.headers)
            raise Fault(_error_text(error.body), error.status_code, wait) from None
        except sdk.APIError as error:
            raise Fault(f"{error} {error.__cause__ or ''}") from None
        return _reply_from(*_received(stream.response, deadline), api, key)

    def _stop_if_hopeless(self, fault: Fault, text: str, faults: list[str]) -> None:
        stop: UserError
        status, said = fault.status or 0, "" if isinstance(fault, Garbled) else str(fault)
        # With this code, a server says that it could not parse what the model wrote.
        may_pass = status in PASSING or "tool_use_failed" in said
        may_pass |= status == HTTPStatus.PAYMENT_REQUIRED and fault.retry_after > 0  # for requests in flight
        is_too_long = NEVER_FITS.search(said) or (not may_pass and TOO_LONG.search(said))
        if status == HTTPStatus.UNAUTHORIZED or BAD_KEY.search(said):
            variable = self.endpoint.key_variable
            why = f"refused the key in {variable}" if variable else WANTS_KEY
            stop = UserError(f"{self.host} {why}. {text}")
        elif HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
            stop = UserError(
                f"{self.host} redirects the request, and neither a prompt nor a key follows a redirect. "
                "Give the server's final address as the base URL."
            )
        elif status == HTTPStatus.NOT_FOUND or BAD_MODEL.search(said):
            stop = UserError(
                f"{self.host} does not serve {self.model}. Check the name, the base URL (most end in /v1) "
                f"and the option api. {text}"
            )
        elif (status == HTTPStatus.PAYMENT_REQUIRED and not may_pass) or NO_CREDIT.search(said):
            stop = ProviderDown(f"The account at {self.host} is out of credit. {text}")
        elif status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or is_too_long:
            stop = ContextTooLong(f"The request is too long for {self.model}. {text}", tuple(faults))
        elif status < HTTPStatus.INTERNAL_SERVER_ERROR and not may_pass and FILTERED.search(said):
            stop = PromptFiltered(
                f"The content filter at {self.host} blocked the request.", tuple(faults), text
            )
        elif (0 < status < HTTPStatus.INTERNAL_SERVER_ERROR and not may_pass) or WRONG_FORM.search(said):
            advice = f"{self.host} refused the request for {self.model}. Check its options. {text}"
            stop = Refused(advice, tuple(faults), text)
        elif fault.retry_after > LONGEST_RETRY_AFTER:
            stop = ProviderDown(
                f"{self.host} asks for a pause of {fault.retry_after / 60:.0f} minutes. {text}"
            )
        elif len(faults) >= self.options.retries:
            stop = ProviderDown(
                f"{self.model} at {self.host} gave no reply to attempt {len(faults) + 1}. {text}"
            )
        else:
            return
        raise stop from None  # the fault's own text may hold the key

    def _backoff(self, retries: int) -> float:
        # The jitter keeps seats that failed together from coming back together.
        return min(self.options.backoff * 2.0**retries, LONGEST_BACKOFF) * random.SystemRandom().uniform(
            0.75, 1
        )


def _sdk(endpoint: Endpoint) -> ModuleType:
    if endpoint.api == "messages":
        return import_extra("anthropic", "anthropic")
    return importlib.import_module("openai")


@functools.lru_cache(maxsize=32)
def _connection(endpoint: Endpoint, key: str, process: int) -> Any:
    """Seats share their connections, but never across a fork. The SDK's own retries would multiply ours."""
    sdk = _sdk(endpoint)
    connect = sdk.Anthropic if endpoint.api == "messages" else sdk.OpenAI
    hooks = [] if endpoint.gets_sdk_headers else [functools.partial(_keep_plain_headers, key)]
    http = sdk.DefaultHttpxClient(follow_redirects=False, event_hooks={"request": hooks})
    return connect(base_url=endpoint.url, api_key=key, max_retries=0, http_client=http)


def _keep_plain_headers(key: str, request: Any) -> None:
    """The SDKs have no switch for what they take from the environment, and each release takes more."""
    for name in [name for name in request.headers if not PLAIN_HEADERS.fullmatch(name)]:
        del request.headers[name]
    request.headers["authorization"] = f"Bearer {key}"


def _received(response: Any, deadline: float) -> tuple[str, str]:
    """All the text that came, and why no more did. A reply that had ended is paid for in any case."""
    data, why = bytearray(), "The reply broke off."
    try:
        with closing(response):
            for piece in response.iter_bytes():
                data += piece
                if time.time() > deadline:
                    raise TimeoutError("It outlasted the option timeout.")
    except Exception as error:  # the SDKs' releases differ in their HTTP library, and so in its errors
        why += f" {error}"
    return data.decode(errors="replace"), why


def _reply_from(text: str, why_no_more: str, api: Api, key: str) -> Reply:
    is_stream = bool(EVENT.search(text))  # some servers send a whole reply, whatever is asked
    try:
        body = whole(api.name, text) if is_stream else json.loads(text)
        if body is None:
            raise Fault(why_no_more)
        if error := body.get("error"):
            code = error.get("code") if isinstance(error, dict) else None
            raise Fault(_error_text(error), code if isinstance(code, int) and 400 <= code < 600 else None)
        about = {name: body[name] for name in ("provider", "service_tier") if isinstance(body.get(name), str)}
        return Reply.cleaned({**api.read(body), "served_by": body.get("model"), **about}, key)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        # A stream may hold the key in pieces, which could not be blanked.
        shown = "its stream is malformed" if is_stream else text or "it is empty"
        raise Garbled(f"The response is not a model's reply: {shown}") from None


def _error_text(error: Any) -> str:
    if isinstance(error, dict) and isinstance(error.get("error"), dict):
        error = error["error"]  # Anthropic's SDK leaves it wrapped
    if not (isinstance(error, dict) and error.get("message")):
        return str(error or "no reason given")
    code, metadata = error.get("code"), error.get("metadata")
    text = f"{error['message']} ({code})" if isinstance(code, str) else str(error["message"])
    # A gateway's own message says only that the maker's server failed.
    return f"{text}: {metadata['raw']}" if isinstance(metadata, dict) and metadata.get("raw") else text


def _retry_after(headers: Mapping[str, str]) -> float:
    """The seconds that a server asks us to wait. It may give milliseconds, seconds or a date."""
    for name, seconds_each in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", headers.get(name, "")):
            return float(headers[name]) * seconds_each
    try:
        return parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time()
    except ValueError:
        return 0


def _safe_to_show(text: str, key: str) -> str:
    """One short sentence with no key in it, whole or half masked."""
    line = " ".join(blanked_fault(text[: 10 * LONGEST_FAULT_TEXT], key).split())[:LONGEST_FAULT_TEXT]
    return printable(clean_text(line)).rstrip(".") + "."
