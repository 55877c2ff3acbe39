apiVersion: v2
name: crowdgauge
description: A crowd monitor for stations and malls
type: application
version: 0.7.0
appVersion: "0.7.0"
