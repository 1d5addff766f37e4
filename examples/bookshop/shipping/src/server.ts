import express from "express";

import { printLabel } from "./labels";

const app = express();
app.use(express.json());

app.get("/health", (_req, res) => {
  res.json({ ok: true });
});

app.post("/orders/:id/label", async (req, res) => {
  await printLabel(Number(req.params.id), req.body.printer);
  res.status(202).json({ queued: true });
});

app.listen(3000);
