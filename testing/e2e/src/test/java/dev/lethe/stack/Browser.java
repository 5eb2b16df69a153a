package dev.lethe.stack;

import static org.assertj.core.api.Assertions.assertThat;

import com.deque.html.axecore.selenium.AxeBuilder;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** Debian's Chromium, worked by the keyboard, with fields and buttons found by their words. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;
  private final String site;

  Browser(String site) {
    this.site = site;
    this.driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File("/usr/bin/chromedriver"))
                .usingPort(Ports.next())
                .build(),
            new ChromeOptions()
                .setBinary("/usr/bin/chromium")
                .addArguments(
                    "--headless",
                    "--no-sandbox",
                    "--disable-gpu",
                    "--disable-dev-shm-usage",
                    "--disable-background-networking",
                    "--window-size=1200,900"));
  }

  Browser open(String path) {
    driver.get(site + path);
    return this;
  }

  Browser type(String label, String text) {
    WebElement field =
        driver.findElement(
            By.xpath(
                "//label[starts-with(normalize-space(), '"
                    + label
                    + "')]/*[@name] | //input[@placeholder='"
                    + label
                    + "']"));
    if (field.getTagName().equals("textarea") || "text".equals(field.getDomProperty("type"))) {
      field.clear();
    }
    field.sendKeys(text);
    return this;
  }

  /**
   * Returns once the next page has loaded. The script finds and focuses in one step, since live
   * parts are replaced.
   */
  Browser press(String words) {
    TestDeployment.eventually(
        () ->
            is(
                "window.left = true; const it = [...document.querySelectorAll('a,"
                    + " button')].find(one => one.firstChild &&"
                    + " one.textContent.trim().endsWith(arguments[0])); it?.focus(); return !!it",
                words),
        this::text);
    new Actions(driver).sendKeys(Keys.ENTER).perform();
    TestDeployment.eventually(this::hasArrived, this::text);
    return this;
  }

  private boolean hasArrived() {
    try {
      return is("return !window.left && document.readyState === 'complete'");
    } catch (WebDriverException leftMeanwhile) {
      return false;
    }
  }

  private boolean is(String script, Object... arguments) {
    return Boolean.TRUE.equals(driver.executeScript(script, arguments));
  }

  String lastPathSegment() {
    return Path.of(URI.create(driver.getCurrentUrl()).getPath()).getFileName().toString();
  }

  String text() {
    return String.valueOf(driver.executeScript("return document.body.innerText"));
  }

  Browser sees(String... words) {
    TestDeployment.eventually(() -> Stream.of(words).allMatch(text()::contains), this::text);
    assertThat(driver.getCurrentUrl()).doesNotContain("rider-", "example.com");
    return this;
  }

  /**
   * Runs axe at a desk's width and a phone's, and leaves a picture of each in target/screenshots.
   */
  Browser check(String name) throws IOException {
    for (int width : List.of(375, 1200)) {
      driver.executeCdpCommand(
          "Emulation.setDeviceMetricsOverride",
          Map.of("width", width, "height", 900, "deviceScaleFactor", 1, "mobile", false));
      assertThat(is("return document.documentElement.scrollWidth <= window.innerWidth"))
          .as(name + " fits " + width)
          .isTrue();
      var results = new AxeBuilder().analyze(driver);
      assertThat(results.getPasses()).as(results.getErrorMessage()).isNotEmpty();
      assertThat(
              results.getViolations().stream()
                  .filter(rule -> rule.getImpact().matches("serious|critical"))
                  .map(rule -> rule.getId() + " " + rule.getNodes().get(0).getHtml()))
          .as(name)
          .isEmpty();
      Files.write(
          Files.createDirectories(Path.of("target/screenshots"))
              .resolve(name + "-" + width + ".png"),
          driver.getScreenshotAs(OutputType.BYTES));
    }
    return this;
  }

  @Override
  public void close() {
    driver.quit();
  }
}
