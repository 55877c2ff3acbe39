// Runs as a worker. A hidden tab's own timers may fire only once a minute, and an alarm cannot wait that long.

setInterval(() => postMessage("tick"), 1000);
