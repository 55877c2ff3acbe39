"""An RTSP camera that takes any password, which mediamtx does not. Runs under the system's Python."""

import argparse

import gi

gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

parser = argparse.ArgumentParser()
parser.add_argument("port")
parser.add_argument("method")
parser.add_argument("passwords", nargs="+", help="of user0, user1...")
arguments = parser.parse_args()

Gst.init(None)
token, permissions, auth = GstRtspServer.RTSPToken(), GstRtspServer.RTSPPermissions(), GstRtspServer.RTSPAuth()
token.set_string("media.factory.role", "viewer")
for right in ("access", "construct"):
    permissions.add_permission_for_role("viewer", f"media.factory.{right}", True)
auth.set_supported_methods(getattr(GstRtsp.RTSPAuthMethod, arguments.method.upper()))
for number, password in enumerate(arguments.passwords):
    auth.add_digest(f"user{number}", password, token)
    auth.add_basic(GstRtspServer.RTSPAuth.make_basic(f"user{number}", password), token)

factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch("( videotestsrc is-live=true ! video/x-raw,format=I420 ! jpegenc ! rtpjpegpay name=pay0 )")
factory.set_permissions(permissions)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=arguments.port)
server.set_auth(auth)
server.get_mount_points().add_factory("/live", factory)
server.attach(None)
GLib.MainLoop().run()
