import { FolderOpen } from "lucide-preact";
import { Files } from "../../files/files";
import { addSection } from "../registry";
import { route } from "../route";

addSection({
  id: "files",
  group: "workspace",
  title: "files",
  description: "filesDescription",
  icon: FolderOpen,
  order: 40,
  standalone: true,
  view: () => (
    <div class="card">
      <Files path={route.value.parameters.get("path") ?? ""} />
    </div>
  ),
});
