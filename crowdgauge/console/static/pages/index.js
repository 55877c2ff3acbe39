// Every page, by the first part of its address. To add one, add a line here.

import { ActivityPage } from "./activity.js";
import { CameraPage } from "./camera.js";
import { AlertLogPage, HistoryPage } from "./history/history.js";
import { IncidentPage } from "./history/incident.js";
import { FramesPage } from "./labels/frames.js";
import { LabelPage } from "./labels/label.js";
import { ModelsPage } from "./models/models.js";
import { OverviewPage } from "./overview.js";
import { AreaPage } from "./places/area.js";
import { MapPage } from "./places/map.js";
import { PlacementPage } from "./places/placement.js";
import { PlanSetupPage } from "./places/plan-setup.js";
import { PlansPage } from "./places/plans.js";
import { SumPage } from "./places/sum.js";
import { CamerasPage } from "./setup/cameras.js";
import { AddCameraPage, ConnectionPage } from "./setup/connection.js";
import { SetupPage } from "./setup/setup.js";
import { UsersPage } from "./users.js";
import { WallPage } from "./wall.js";

/** @import { Site } from "../lib/site.js" */
/**
 * @typedef {object} PageEntry
 * @property {import("preact").FunctionComponent<any>} component
 * @property {string} section the header's link that leads to it
 * @property {(site: Site) => string | undefined} [closed] why this user cannot open it, if so
 */

/** @param {Site} site */
const adminsOnly = (site) => (site.user.role === "admin" ? undefined : "Only an admin can open it.");
/** @param {Site} site */
const needsConfig = (site) =>
  adminsOnly(site) ?? (site.editable ? undefined : "This worker has no config file of its own to save to.");
/** @param {Site} site */
const needsFrames = (site) =>
  adminsOnly(site) ?? (site.keeps_frames ? undefined : "Frames and models belong to the coordinator; use its console.");

/** @type {Record<string, PageEntry>} */
export const PAGES = {
  map: {
    component: MapPage,
    section: "Map",
    closed: (site) => (site.plans.length ? undefined : "There is no plan yet."),
  },
  overview: { component: OverviewPage, section: "Overview" },
  area: { component: AreaPage, section: "Overview" },
  camera: { component: CameraPage, section: "Overview" },
  wall: { component: WallPage, section: "Wall" },
  history: { component: HistoryPage, section: "History" },
  alerts: { component: AlertLogPage, section: "History" },
  incident: { component: IncidentPage, section: "History" },
  cameras: { component: CamerasPage, section: "Set-up", closed: needsConfig },
  add: { component: AddCameraPage, section: "Set-up", closed: needsConfig },
  connection: { component: ConnectionPage, section: "Set-up", closed: needsConfig },
  setup: { component: SetupPage, section: "Set-up", closed: needsConfig },
  plans: { component: PlansPage, section: "Plans", closed: needsConfig },
  plan: { component: PlanSetupPage, section: "Plans", closed: needsConfig },
  place: { component: PlacementPage, section: "Plans", closed: needsConfig },
  sum: { component: SumPage, section: "Plans", closed: needsConfig },
  frames: { component: FramesPage, section: "Labels", closed: needsFrames },
  label: { component: LabelPage, section: "Labels", closed: needsFrames },
  models: { component: ModelsPage, section: "Models", closed: needsFrames },
  audit: { component: ModelsPage, section: "Models", closed: needsFrames },
  users: { component: UsersPage, section: "Users", closed: needsConfig },
  activity: { component: ActivityPage, section: "Activity", closed: adminsOnly },
};
