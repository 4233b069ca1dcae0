import { mount } from "../ui/mount";
import { Panel } from "./shell";
import "all:./views";

void mount(Panel);
