import { mount } from "../ui/mount";
import { Shell } from "./shell";
import "all:./sections";

void mount(Shell);
