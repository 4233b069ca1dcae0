import { expect, test } from "vitest";
import { asHtml, blocksOf } from "../../extension/src/panel/sanitise";

const drawn = (text) => asHtml(blocksOf(text)[0]).replace(/^<p>|<\/p>\n$/g, "");

test.each([
  "80~120 元，3~5 天",
  "~5 kg to ~7 kg, 1~~2 or 3~~4",
  "20*15*25",
  "20cm*15cm*25cm and 1.5*.5*2",
  "长*宽*高",
  "(a+b)*(c+d)*e, 50%*2*3, 2*$5*3",
  "2**10 and 3**4",
  "5 * 3 * 2, *.py and *.js",
  "snake_case_name",
  "x**n + y**n = z**n",
  "138****5678 和 139****1234",
  "j***n and m***y",
  "尾号****1234和****5678",
  "张**，李**。",
])("%s stays as it is", (text) => expect(drawn(text)).toBe(text));

test.each([
  ["*so* **very** ~~old~~", "<em>so</em> <strong>very</strong> <del>old</del>"],
  ["这是**重点**内容", "这是<strong>重点</strong>内容"],
  ["共**120**元", "共<strong>120</strong>元"],
  ["**20*15*25** cm", "<strong>20*15*25</strong> cm"],
  ["*20*15 cm*", "<em>20*15 cm</em>"],
  ["~~80~120~~ 60", "<del>80~120</del> 60"],
  ["(*a*)", "(<em>a</em>)"],
  ["**138****5678** or ***this***", "<strong>138****5678</strong> or <em><strong>this</strong></em>"],
  ["138****5678 is **new**", "138****5678 is <strong>new</strong>"],
  ["**A**pple, **B**anana", "<strong>A</strong>pple, <strong>B</strong>anana"],
  ["**注意：**这是**“重点”**内容", "<strong>注意：</strong>这是<strong>“重点”</strong>内容"],
  ["便宜**20%**左右", "便宜<strong>20%</strong>左右"],
])("%s is still formatted", (text, html) => expect(drawn(text)).toBe(html));
