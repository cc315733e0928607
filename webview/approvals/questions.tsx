import type { JSX } from 'preact';
import { useId, useState } from 'preact/hooks';
import type { Question } from '../../src/protocol/details.js';
import { useBoxTexts } from '../box-texts.js';
import { onSubmitKey } from '../keys.js';
import { Button } from '../toolkit.js';
import { answerOf, type Choice, NO_CHOICE, pick, withOther } from './choice.js';

interface QuestionsProps {
  callId: string;
  questions: Question[];
  onAnswer: (answers: string[] | null) => void;
}

export function Questions({ callId, questions, onAnswer }: QuestionsProps): JSX.Element {
  const boxTexts = useBoxTexts();
  const [choices, setChoices] = useState(() =>
    questions.map((_, index): Choice => {
      const box = boxTexts.find(callId, index);
      return box ? { picked: box.picked ?? [], other: box.text } : NO_CHOICE;
    }),
  );
  const change = (index: number, choice: Choice): void => {
    boxTexts.set(callId, choice.other, { place: index, picked: [...choice.picked] });
    setChoices((all) => all.with(index, choice));
  };
  const answers = questions.map((question, index) => answerOf(question, choices[index] ?? NO_CHOICE));
  return (
    <div class="review questions">
      {questions.map((question, index) => (
        <QuestionField
          key={index}
          question={question}
          choice={choices[index] ?? NO_CHOICE}
          onChange={(choice) => change(index, choice)}
          onEnter={() => answers.every(Boolean) && onAnswer(answers)}
        />
      ))}
      <div class="actions">
        <Button guarded disabled={!answers.some(Boolean)} onPress={() => onAnswer(answers)}>
          Submit
        </Button>
        <Button guarded appearance="secondary" onPress={() => onAnswer(null)}>
          Skip
        </Button>
      </div>
    </div>
  );
}

interface FieldProps {
  question: Question;
  choice: Choice;
  onChange: (choice: Choice) => void;
  onEnter: () => void;
}

function QuestionField({ question, choice, onChange, onEnter }: FieldProps): JSX.Element {
  const name = useId();
  const otherIndex = question.options.length;
  const box = (index: number): JSX.InputHTMLAttributes<HTMLInputElement> => ({
    type: question.multiSelect ? 'checkbox' : 'radio',
    name,
    checked: choice.picked.includes(index),
    onChange: (event) => onChange(pick(question, choice, index, event.currentTarget.checked)),
  });
  return (
    <fieldset>
      <legend>{question.question}</legend>
      {question.options.map(({ label, description }, index) => (
        <label key={index} class="option">
          <input {...box(index)} />
          <span>
            {label} {description && <small>{description}</small>}
          </span>
        </label>
      ))}
      <div class="option">
        <input {...box(otherIndex)} aria-label="Other" />
        <input
          type="text"
          aria-label="Other answer"
          placeholder="Other"
          value={choice.other}
          onInput={(event) => onChange(withOther(question, choice, event.currentTarget.value))}
          onKeyDown={onSubmitKey(onEnter)}
        />
      </div>
    </fieldset>
  );
}
