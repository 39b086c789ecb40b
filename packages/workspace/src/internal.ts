export { openGitHistory } from "./history/git-history.ts";
