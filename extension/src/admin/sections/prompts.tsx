import { MessageSquareText } from "lucide-preact";
import { addSection } from "../registry";
import { SavedTexts } from "../saved-texts";

addSection({
  id: "prompts",
  group: "extend",
  title: "texts_prompts",
  description: "texts_prompts_description",
  icon: MessageSquareText,
  order: 45,
  view: () => <SavedTexts kind="prompts" icon={MessageSquareText} />,
});
