import { FolderOpen } from "lucide-preact";
import { Files } from "../../files/files";
import { addView } from "../registry";

addView({ id: "files", title: "files", icon: FolderOpen, order: 20, view: () => <Files /> });
