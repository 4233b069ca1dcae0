import { reloadSettings } from "../ui";
import { mount } from "../ui/mount";
import { keepFocus } from "./focus";
import { whileInView } from "./live";
import { Shell } from "./shell";
import "all:./sections";

void mount(Shell);
keepFocus();
whileInView(reloadSettings);
