// Holds back what the page sends over WebSockets, until it is let through.
(() => {
  if (window.gwobSockets) return;
  const { send } = WebSocket.prototype;
  const held = [];
  WebSocket.prototype.send = function (data) {
    held.push([this, data]);
  };
  window.gwobSockets = {
    first: () => held.slice(0, 1).map(([socket, data]) => [socket.url, typeof data === "string" ? data : "(bytes)"]),
    release: () => send.call(...held.shift()),
    remove: () => {
      WebSocket.prototype.send = send;
      delete window.gwobSockets;
    },
  };
})();
