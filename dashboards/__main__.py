"""`python -m dashboards` writes the committed JSON again."""

from pathlib import Path

from dashboards.addresses import Addresses
from dashboards.files import dashboard_files

for file in dashboard_files("generated/", Addresses().console_url):
    (Path(__file__).parent / file.name).write_text(file.text, encoding="utf-8")
