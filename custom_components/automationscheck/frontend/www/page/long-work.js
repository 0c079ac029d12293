// Runs a command that can take long, with a progress bar and a button that cancels it.

/** @import { Host } from "./types.js" */

import { h } from "../dom.js";
import { t } from "../words.js";
import { Answer, action, quiet } from "./elements.js";

export class LongWork {
  #answer = new Answer();
  element = this.#answer.element;
  #host;
  #stop = () => {};

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * Ends the work that is under way, and shows something else.
   * @param {unknown[]} content
   */
  set(...content) {
    this.#stop();
    this.#answer.set(content);
  }

  /**
   * Asks a question that is answered too soon to be cancelled.
   * @param {string} command
   * @param {object} fields
   * @param {(result: any) => unknown} show Returns the content for the result.
   */
  ask(command, fields, show) {
    this.#stop();
    this.#answer.load(() => this.#host.ask(command, fields).then(show), undefined, quiet(t("checking")));
  }

  /**
   * @param {string} command
   * @param {object} fields
   * @param {(result: any) => unknown} show Returns the content for the result.
   */
  async run(command, fields, show) {
    this.#stop();
    const bar = h("progress", { "aria-label": t("playing") });
    const cancel = action(t("cancel"), () => {
      this.set(quiet(t("cancelled")));
      this.element.focus();
    });
    const meanwhile = h("div", { class: "status" }, h("span", {}, t("playing")), bar, cancel);
    const loading = this.#answer.load(() => this.#result(command, fields, bar).then(show), undefined, meanwhile);
    this.element.scrollIntoView({ block: "nearest" });
    await loading;
  }

  /**
   * @param {string} command
   * @param {object} fields
   * @param {HTMLProgressElement} bar
   */
  #result(command, fields, bar) {
    const { connection } = this.#host.hass();
    const { promise, resolve, reject } = Promise.withResolvers();
    const heard = (/** @type {{progress?: number, result?: object, error?: string}} */ event) => {
      if (event.progress !== undefined) bar.value = event.progress;
      else if (event.result) resolve(event.result);
      else reject({ message: event.error });
    };
    const message = { type: `automationscheck/${command}`, ...fields, progress: true };
    // The integration ends the work when its subscription ends, so it must not be made again after a lost connection.
    const subscribed = connection.subscribeMessage(heard, message, { resubscribe: false });
    const lost = () => reject();
    subscribed.catch(reject);
    connection.addEventListener("disconnected", lost);
    this.#stop = lost;
    return promise.finally(() => {
      connection.removeEventListener("disconnected", lost);
      subscribed.then((unsubscribe) => unsubscribe()).catch(() => {});
    });
  }
}
