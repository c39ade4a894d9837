const timeline = document.querySelector(".timeline");
const sceneChoice = document.querySelector("#scene");

function showScene(scene) {
  const isOther = (element) => scene !== "" && element.dataset.scene !== scene;
  for (const block of timeline.querySelectorAll("a")) block.classList.toggle("other", isOther(block));
  for (const card of document.querySelectorAll(".shots figure")) card.hidden = isOther(card);
}

sceneChoice?.addEventListener("change", () => showScene(sceneChoice.value));

// A dimmed shot has no card to go to until the filter is lifted.
timeline.addEventListener("click", (event) => {
  if (event.target.closest("a.other")) showScene((sceneChoice.value = ""));
});

// At full zoom an average shot is about as wide as its key frame. The middle stays in view.
document.querySelector("#zoom").addEventListener("input", (event) => {
  const view = timeline.parentElement;
  const middle = (view.scrollLeft + view.clientWidth / 2) / timeline.clientWidth;
  const most = Math.max(4, (150 * timeline.dataset.shots) / view.clientWidth);
  timeline.style.width = `${100 * most ** event.target.value}%`;
  view.scrollLeft = middle * timeline.clientWidth - view.clientWidth / 2;
});
