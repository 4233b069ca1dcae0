import { BookUser } from "lucide-preact";
import { addSection } from "../registry";
import { SavedTexts } from "../saved-texts";

addSection({
  id: "details",
  group: "agent",
  title: "texts_details",
  description: "texts_details_description",
  icon: BookUser,
  order: 5,
  view: () => <SavedTexts kind="details" icon={BookUser} />,
});
