// Choosers, the theme switch and navigation.

function choose(key, value) {
  choices[key] = value;
  const controls = all(`[data-choice="${key}"]`);
  for (const select of controls.filter((control) => control.matches("select"))) select.value = value;
  redraw(controls.flatMap((control) => all(".plot", control.closest("section"))));
}

for (const control of all("[data-choice]")) {
  if (control.matches("select, :checked")) choices[control.dataset.choice] = control.value;
  control.addEventListener("change", () => choose(control.dataset.choice, control.value));
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => redraw(all(".plot")));
document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = dark ? "light" : "dark";
  redraw(all(".plot"));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link) return;
  if (link.dataset.feature) choose("feature", link.dataset.feature);
  // In a notebook's frame, following the link would load the notebook itself.
  if (location.protocol === "about:") {
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  }
});

function markSection() {
  const passed = all("section").findLast((section) => section.getBoundingClientRect().top < innerHeight / 3);
  for (const link of all("nav li a"))
    link.ariaCurrent = link.getAttribute("href") === `#${passed?.id}` ? "true" : null;
  const [list, link] = [document.querySelector("nav ul"), document.querySelector("nav [aria-current]")];
  if (link) list.scrollLeft = link.offsetLeft - list.offsetLeft - (list.clientWidth - link.clientWidth) / 2;
}
addEventListener("scroll", markSection, { passive: true });
markSection();

const closeMenus = (except) => all(".menu[open]").forEach((menu) => (menu.open = menu === except));
document.addEventListener("click", ({ target }) => closeMenus(target.closest(".menu")));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());
