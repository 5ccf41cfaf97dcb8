"""Says why the page stays blank when the browser cannot open its connection to the app."""

from html import escape

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hdviz.ui.runtime.patches import is_host_allowed

PATIENCE_SECONDS = 12

# It needs no script: it shows after a delay, and goes as soon as the app has drawn anything.
_NOTICE = """<div id="hdviz-unreachable" role="alert"><style>
#hdviz-unreachable {{ position: fixed; inset: 15vh 1rem auto; margin: auto; max-width: 38rem;
  z-index: 2000000; padding: 0.5rem 1.5rem; border: 1px solid #80858f; border-radius: 0.5rem;
  background: #fff; color: #222; font: 1rem/1.5 sans-serif;
  visibility: hidden; animation: hdviz-unreachable 0s {delay}s forwards; }}
@keyframes hdviz-unreachable {{ to {{ visibility: visible; }} }}
body:has(.st-key-presenter) #hdviz-unreachable {{ display: none; }}
</style><h2>{title}</h2><p>{cause}</p><p>The manual's page on serving has the recipes.</p></div>"""
_PROXY = (
    "This page loaded, but its connection to the server has not opened. The server may only be "
    "busy. If it is behind a proxy, whoever runs it should have the proxy pass on WebSockets and "
    "the browser's <code>Host</code> header, and start hdviz with "
    "<code>--server.allowedHosts</code> and the name in the address bar."
)


def notice(headers: Headers) -> str:
    host = headers.get("host", "")
    if is_host_allowed(host):
        return _NOTICE.format(delay=PATIENCE_SECONDS, title="hdviz has not connected", cause=_PROXY)
    name = escape(host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host)
    cause = (
        "For safety it answers only to the names that it was started with. If this address is "
        f"meant to work, whoever runs it should add <code>--server.allowedHosts {name}</code>."
    )
    return _NOTICE.format(delay=0, title=f"hdviz does not answer to “{name}”", cause=cause)


class ConnectionHelp:
    """Adds the notice to the end of the app's HTML page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or "text/html" not in Headers(scope=scope).get(
            "accept", ""
        ):
            return await self.app(scope, receive, send)
        request, ending = MutableHeaders(scope=scope), b""
        for name in ("accept-encoding", "if-none-match", "if-modified-since"):
            del request[name]  # the page has to come whole and plain

        async def send_with_notice(message: Message) -> None:
            nonlocal ending
            if message["type"] == "http.response.start":
                response = MutableHeaders(scope=message)
                is_page = response.get("content-type", "").startswith("text/html")
                if is_page and "content-disposition" not in response:  # a report is a download
                    ending = notice(request).encode()
                    del response["content-length"]
            elif ending and not message.get("more_body"):
                message = {**message, "body": message.get("body", b"") + ending}
            await send(message)

        return await self.app(scope, receive, send_with_notice)
