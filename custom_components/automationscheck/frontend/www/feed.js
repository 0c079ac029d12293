// Keeps the overview up to date, also across restarts of Home Assistant.

const RETRY_MS = 3000;

export class Feed {
  #connection;
  #show;
  #fields;
  #unsubscribe;
  #retry;
  #stopped = false;
  #asking = false;
  #stale = false;

  /** `show` is called with each new overview, which is asked for with `fields`. */
  constructor(connection, show, fields = {}) {
    this.#fields = fields;
    this.#connection = connection;
    this.#show = show;
    connection.addEventListener("ready", this.#subscribe);
    connection.addEventListener("disconnected", this.#lost);
    if (connection.connected) this.#subscribe();
  }

  stop() {
    this.#stopped = true;
    this.#connection.removeEventListener("ready", this.#subscribe);
    this.#connection.removeEventListener("disconnected", this.#lost);
    this.#unsubscribe?.().catch(() => {});
    this.#lost();
  }

  /** Changes that come while a question is under way share the next one. */
  refresh = async () => {
    this.#stale = true;
    if (this.#asking) return;
    this.#asking = true;
    try {
      while (this.#stale && !this.#stopped) {
        this.#stale = false;
        const overview = await this.#ask();
        if (overview && !this.#stopped) this.#show(overview);
      }
    } finally {
      this.#asking = false;
    }
  };

  // After a lost connection, subscribing asks again.
  #ask = () =>
    this.#connection.sendMessagePromise({ type: "automationscheck/overview", ...this.#fields }).catch(() => null);

  #lost = () => {
    clearTimeout(this.#retry);
    this.#unsubscribe = undefined;
  };

  // Not left to the connection, which gives up if it is back before the integration is.
  #subscribe = async () => {
    this.#lost();
    try {
      const message = { type: "automationscheck/subscribe" };
      this.#unsubscribe = await this.#connection.subscribeMessage(this.refresh, message, { resubscribe: false });
    } catch {
      if (this.#stopped || !this.#connection.connected) return;
      this.#show({ status: "stopped" });
      this.#retry = setTimeout(this.#subscribe, RETRY_MS);
      return;
    }
    if (this.#stopped) this.stop();
    else this.refresh();
  };
}
