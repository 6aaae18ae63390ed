// Runs before the page's own scripts. It tells when they have come to rest.
(() => {
  // A timer set for longer than this many milliseconds is not waited for.
  const soon = 3000;
  const timers = new Set();
  const { setTimeout: set, clearTimeout: clear } = window;
  let changes = 0;

  window.setTimeout = (action, delay, ...rest) => {
    const timer = set(action, delay, ...rest);
    if (!(delay > soon)) {
      timers.add(timer);
      set(() => timers.delete(timer), delay);
    }
    return timer;
  };
  window.clearTimeout = (timer) => {
    timers.delete(timer);
    clear(timer);
  };
  new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, characterData: true });

  window.xqmidIsBusy = () => {
    const busy = changes > 0 || timers.size > 0 || document.readyState !== "complete";
    changes = 0;
    return busy;
  };

  // These open sockets of their own, past the guards on requests.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) delete window[name];
})();
