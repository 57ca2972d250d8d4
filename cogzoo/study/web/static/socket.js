// The connection to the server, which sends a heartbeat every second. A silent one is reported and then replaced.
const PATIENCE = { warning: 2500, replacing: 6000 }; // ms

// `handlers` has hello(), message(message) and lost(). The result has send(message) and stop().
export function connect(handlers) {
  const banner = document.getElementById("offline");
  let socket, timers = [], stopped = false;

  function send(message) {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
  }

  function watch() {
    timers.forEach(clearTimeout);
    timers = [setTimeout(warn, PATIENCE.warning), setTimeout(replace, PATIENCE.replacing)];
  }

  function warn() {
    banner.hidden = false;
    handlers.lost();
  }

  function replace() {
    timers.forEach(clearTimeout);
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.close();
    if (stopped) return;
    warn();
    timers = [setTimeout(open, 700 + 600 * Math.random())];
  }

  function open() {
    const url = new URL("play", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    socket = new WebSocket(url);
    socket.onopen = () => send(handlers.hello());
    socket.onclose = replace;
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      banner.hidden = true;
      watch();
      if (message.kind === "heartbeat") send({ type: "heartbeat" });
      else handlers.message(message);
    };
    watch();
  }

  function stop() {
    stopped = true;
    replace();
  }

  open();
  return { send, stop };
}
