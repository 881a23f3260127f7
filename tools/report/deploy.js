// The commands and files that put a plan's winner into production.
"use strict";

// A page served over plain HTTP has no clipboard, and a browser may refuse it.
async function copy(source, status) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    status.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    status.textContent = "Selected; copy it with your keyboard or menu";
  }
}

function copyable(id, title, text) {
  if (!text) return null;
  const source = element("pre", text), status = withAttributes(element("small.screen"), {role: "status"});
  const control = button(`copy-${id}`, "Copy", () => copy(source, status));
  control.setAttribute("aria-label", `Copy: ${title}`);
  return element("div.copyable", element("div.controls", element("h4", title), control, status), source);
}

function recipe(settings, i) {
  const {deployment, vllm, autoscaler, router, relies_on: reliesOn, file_name: name, file_text: text} = settings;
  return [
    plan.settings.length > 1 && element("h3", deployment),
    copyable(`engine-${i}`, "The engine's command", vllm),
    copyable(`scaling-${i}`, "Scaling", autoscaler),
    element("p", router && `Its router is ${router}. `,
            reliesOn && `The figures also rest on these settings, which you must set up yourself: ${reliesOn}.`),
    text && folded(`file-${i}`, `The whole file, ${name}`, () => copyable(`file-${i}`, name, text)),
  ];
}

function deploySection() {
  return (plan?.settings.length > 0 || plan?.benchmark) && [
    plan.settings.map(recipe),
    plan.benchmark && [
      element("p", "No measurement of yours covers these step times. Measure them before you commit."),
      copyable("benchmark", "The benchmark", plan.benchmark),
    ],
  ];
}
