import { Scene } from "planecast";

Scene.create({ backend: "gpu" }).then(async (scene) => {
  scene.addBox([2, 2, 2]);
  postMessage([scene.backend, ...(await scene.ranges([0, 0, 5], [0, 0, -1]))]);
});
