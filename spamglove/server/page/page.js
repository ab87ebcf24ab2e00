import "./check.js";
import "./files.js";
import { tryToken } from "./api.js";
import { listCorrections } from "./corrections.js";
import { byId } from "./dom.js";

// This fails without a token that may correct, and then the list stays hidden.
const offerCorrections = () => listCorrections().catch(() => {});

byId("token-row").onsubmit = (event) => {
  event.preventDefault();
  tryToken().then(offerCorrections);
};
offerCorrections();
