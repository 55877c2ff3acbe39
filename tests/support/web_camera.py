"""A camera's web server, and its ONVIF service."""

import hashlib
import re
from base64 import b64decode, b64encode
from datetime import UTC, datetime, timedelta
from http.client import parse_headers
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tests.support.cameras import TcpServer
from tests.support.logins import PASSWORD, USER, Guard

MEDIA, MEDIA2 = (f"http://www.onvif.org/{version}/media/wsdl" for version in ("ver10", "ver20"))


class WebCamera(TcpServer):
    """`answer(path, headers, body)` gives a body, or a status, headers and a body. A body may come in pieces."""

    def __init__(self, answer, guard=None, host="127.0.0.1", certificate=None):
        super().__init__(self._talk_http, host, certificate)
        self.url = f"http{'s' * bool(certificate)}://{host}:{self.port}"
        self.guard, self.paths, self._answer = guard or Guard(), [], answer

    def _talk_http(self, client):
        reader = client.makefile("rb")
        if not (line := reader.readline().decode()):
            return
        (method, path, _), asked = line.split(), parse_headers(reader)
        sent = reader.read(int(asked.get("Content-Length", 0)))
        self.paths.append(path)
        admitted = self.guard.admits(method, path, asked["Authorization"])
        answer = self._answer(path, asked, sent) if admitted else (401, self.guard.challenges(), b"")
        status, headers, body = answer if isinstance(answer, tuple) else (200, [], answer)
        if isinstance(body, bytes):
            headers, body = [*headers, ("Content-Length", str(len(body)))], [body]
        client.sendall("\r\n".join([f"HTTP/1.1 {status} X", *(": ".join(pair) for pair in headers), "", ""]).encode())
        for piece in body:
            if self.closing.is_set():
                return
            client.sendall(piece)


class OnvifDevice(WebCamera):
    """`profiles` are (video source, width, height, URL). It names itself by an address that is not its own."""

    def __init__(self, profiles, guard=None, service=MEDIA, clock=timedelta(hours=-7), has_get_services=True):
        super().__init__(self._soap, guard)
        self.host, self.operations, self.bad_tokens = f"127.0.0.1:{self.port}", [], 0
        self._profiles, self._service, self._clock, self._has_get_services = profiles, service, clock, has_get_services

    def _soap(self, path, _headers, body):
        if not path.startswith("/onvif/"):
            return b"<!DOCTYPE html><title>Log in</title>"
        envelope = ElementTree.fromstring(body)
        [request] = envelope.find("{http://www.w3.org/2003/05/soap-envelope}Body")
        namespace, operation = request.tag[1:].split("}")
        self.operations.append(operation)
        if operation != "GetSystemDateAndTime" and not self.guard.offers and not self._token_is_right(envelope):
            self.bad_tokens += 1
            return _fault("NotAuthorized")
        if (path == "/onvif/media") != (namespace == self._service):
            return _fault("ActionNotSupported")
        if (content := getattr(self, f"_{operation}")(request)) is None:
            return _fault("ActionNotSupported")
        return _envelope(f'<m:{operation}Response xmlns:m="{namespace}">{content}</m:{operation}Response>')

    def _token_is_right(self, envelope):
        fields = ("Username", "Password", "Nonce", "Created")
        user, digest, nonce, created = (envelope.findtext(f".//{{*}}UsernameToken/{{*}}{name}") for name in fields)
        if user != USER or abs(datetime.fromisoformat(created) - self._now()) > timedelta(seconds=5):
            return False
        return digest == b64encode(hashlib.sha1(b64decode(nonce) + (created + PASSWORD).encode()).digest()).decode()

    def _now(self):
        return datetime.now(UTC) + self._clock

    def _GetSystemDateAndTime(self, _):
        moment = self._now().strftime("Time(Hour(%H)Minute(%M)Second(%S))Date(Year(%Y)Month(%m)Day(%d))")
        settings = f"DateTimeType(Manual)DaylightSavings(false)UTCDateTime({moment})"
        return f"<m:SystemDateAndTime>{_xml(settings)}</m:SystemDateAndTime>"

    def _GetServices(self, _):
        where = f"<m:Namespace>{self._service}</m:Namespace><m:XAddr>http://127.0.0.3:1/onvif/media</m:XAddr>"
        version = f"<m:Version>{_xml('Major(2)Minor(60)')}</m:Version>"
        return f"<m:Service>{where}{version}</m:Service>" if self._has_get_services else None

    def _GetCapabilities(self, _):
        return f"<m:Capabilities>{_xml('Media(XAddr(http://127.0.0.3:1/onvif/media))')}</m:Capabilities>"

    def _GetProfiles(self, _):
        listed = ""
        for index, (source, width, height, _) in enumerate(self._profiles):
            video = f"Name(s)UseCount(1)SourceToken({source})"
            encoder = f"Name(e)UseCount(1)Encoding(H265)Resolution(Width({width})Height({height}))"
            parts = _xml(f"Name(p{index})VideoSourceConfiguration({video})VideoEncoderConfiguration({encoder})")
            if self._service == MEDIA2:
                parts = f"<m:VideoSource>{_xml(video)}</m:VideoSource><m:VideoEncoder>{_xml(encoder)}</m:VideoEncoder>"
                parts = f"<m:Name>p{index}</m:Name><m:Configurations>{parts}</m:Configurations>"
            listed += f'<m:Profiles token="{index}">{parts}</m:Profiles>'
        return listed

    def _GetStreamUri(self, request):
        if (url := self._profiles[int(request.findtext("{*}ProfileToken"))][3]) is None:
            return None
        if self._service == MEDIA2:
            return f"<m:Uri>{escape(url)}</m:Uri>"
        return f"<m:MediaUri><tt:Uri>{escape(url)}</tt:Uri></m:MediaUri>"


def _xml(outline):
    """From "Outer(Inner(text))"."""
    while "(" in outline:
        outline = re.sub(r"([A-Za-z]+)\(([^()]*)\)", r"<tt:\1>\2</tt:\1>", outline)
    return outline


def _envelope(body):
    names = 'xmlns:s="http://www.w3.org/2003/05/soap-envelope" xmlns:tt="http://www.onvif.org/ver10/schema"'
    return f'<s:Envelope {names} xmlns:ter="http://www.onvif.org/ver10/error"><s:Body>{body}</s:Body></s:Envelope>'.encode()


def _fault(code):
    codes = f"<s:Code><s:Value>s:Sender</s:Value><s:Subcode><s:Value>ter:{code}</s:Value></s:Subcode></s:Code>"
    return 400, [], _envelope(f"<s:Fault>{codes}<s:Reason><s:Text>no</s:Text></s:Reason></s:Fault>")
