"""Talking to cameras: logins, certificates, RTSP, HTTP and ONVIF."""
